//! C's routines on memory and on strings, a byte at a time.

use super::Routine;

/// The first lines of a loop over `%i`, which goes on from `%next` and leaves for `%end` after `limit` bytes. It loads
/// `%x` from `%p`, which is in the first parameter.
fn sweep(limit: &str) -> String {
    format!(
        "br label %head
         head: %i = phi i64 [0, %entry], [%j, %next]; %within = icmp ult i64 %i, {limit}
           br i1 %within, label %byte, label %end
         next: %j = add i64 %i, 1; br label %head
         byte: %p = getelementptr i8, ptr %a, i64 %i; %x = load i8, ptr %p;"
    )
}

fn compare(limit: &str, is_text: bool) -> String {
    sweep(limit)
        + &format!(
            "%q = getelementptr i8, ptr %b, i64 %i; %y = load i8, ptr %q
             %u = zext i8 %x to i32; %v = zext i8 %y to i32; %gap = sub i32 %u, %v
             %differs = icmp ne i8 %x, %y; %zero = icmp eq i8 %x, 0; %over = and i1 %zero, {is_text}
             %stop = or i1 %differs, %over; br i1 %stop, label %end, label %next
             end: %r = phi i32 [0, %head], [%gap, %byte]"
        )
}

fn find(limit: &str, is_text: bool) -> String {
    sweep(limit)
        + &format!(
            "%y = trunc i32 %b to i8; %equal = icmp eq i8 %x, %y; %found = select i1 %equal, ptr %p, ptr null
             %zero = icmp eq i8 %x, 0; %over = and i1 %zero, {is_text}
             %stop = or i1 %equal, %over; br i1 %stop, label %end, label %next
             end: %r = phi ptr [null, %head], [%found, %byte]"
        )
}

fn measure(limit: &str) -> String {
    sweep(limit) + "%zero = icmp eq i8 %x, 0; br i1 %zero, label %end, label %next; end: %r = add i64 %i, 0"
}

/// It sweeps the source, which is the second parameter.
fn copy_text(limit: &str, ending: &str) -> String {
    sweep(limit).replace("ptr %a", "ptr %b")
        + "%q = getelementptr i8, ptr %a, i64 %i; store i8 %x, ptr %q
           %zero = icmp eq i8 %x, 0; br i1 %zero, label %end, label %next; end:"
        + ending
        + RETURN_FIRST
}

const NO_LIMIT: &str = "-1";
const RETURN_FIRST: &str = ";%r = getelementptr i8, ptr %a, i64 0";
const PAD: &str = " %rest = getelementptr i8, ptr %a, i64 %i; %left = sub i64 %c, %i
    call void @llvm.memset.p0.i64(ptr %rest, i8 0, i64 %left, i1 false)";

pub(super) fn routine(name: &str) -> Option<Routine> {
    let transfer = || format!("call void @llvm.{name}.p0.p0.i64(ptr %a, ptr %b, i64 %c, i1 false){RETURN_FIRST}");
    let fill = "%x = trunc i32 %b to i8; call void @llvm.memset.p0.i64(ptr %a, i8 %x, i64 %c, i1 false)";
    let (result, parameters, body) = match name {
        "memcpy" | "memmove" => ("ptr", "ptr ptr i64", transfer()),
        "memset" => ("ptr", "ptr i32 i64", format!("{fill}{RETURN_FIRST}")),
        "memcmp" | "bcmp" => ("i32", "ptr ptr i64", compare("%c", false)),
        "strncmp" => ("i32", "ptr ptr i64", compare("%c", true)),
        "strcmp" => ("i32", "ptr ptr", compare(NO_LIMIT, true)),
        "memchr" => ("ptr", "ptr i32 i64", find("%c", false)),
        "strchr" => ("ptr", "ptr i32", find(NO_LIMIT, true)),
        "strlen" => ("i64", "ptr", measure(NO_LIMIT)),
        "strnlen" => ("i64", "ptr i64", measure("%b")),
        "strcpy" => ("ptr", "ptr ptr", copy_text(NO_LIMIT, "")),
        "strncpy" => ("ptr", "ptr ptr i64", copy_text("%c", PAD)),
        _ => return None,
    };
    Some(Routine { result: result.to_owned(), parameters: parameters.split(' ').collect(), body })
}
