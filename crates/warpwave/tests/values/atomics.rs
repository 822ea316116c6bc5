//! Atomic operations that every thread contends for. Those that PTX lacks become compare-and-swap loops.

use crate::{THREADS, check};

const SHARED: &str = "@shared = addrspace(3) global [4 x i64] undef, align 16";
const SPACES: [(&str, &str); 3] =
    [("ptr", "%memory"), ("ptr addrspace(3)", "@shared"), ("ptr", "addrspacecast (ptr addrspace(3) @shared to ptr)")];

/// Each thread applies `operation` with `%value` to element `t % 4` of four neighbours that start as `start`. `%old` is
/// what it found there, and `%last` what is there in the end; `finish` makes the result of them.
fn contend([ty, start, operation]: [&str; 3], value: &str, finish: &str, expected: impl Fn(u32) -> u32) {
    for (pointer, base) in SPACES {
        let body = format!(
            "%index = and i32 %t, 3
             %address = getelementptr {ty}, {pointer} {base}, i32 %index
             store {ty} {start}, {pointer} %address
             call void @sync()
             {value}
             %old = atomicrmw {operation} {pointer} %address, {ty} %value monotonic
             call void @sync()
             %last = load {ty}, {pointer} %address
             {finish}
             ret i32 %result"
        );
        check(SHARED, &body, &expected);
    }
}

/// The threads that share an element with `t`.
fn rivals(t: u32) -> impl Iterator<Item = u32> {
    (t % 4..THREADS).step_by(4)
}

#[test]
fn integers_of_every_width_lose_no_update() {
    type Combine = fn(i128, i128, i128) -> i128;
    let operations: [(_, Combine); 8] = [
        ("add", |a, b, _| a + b),
        ("sub", |a, b, _| a - b),
        ("xor", |a, b, _| a ^ b),
        ("or", |a, b, _| a | b),
        ("min", |a, b, _| a.min(b)),
        ("max", |a, b, _| a.max(b)),
        ("umax", |a, b, mask| (a & mask).max(b & mask)),
        ("usub_sat", |a, b, mask| ((a & mask) - (b & mask)).max(0)),
    ];
    for width in [8, 16, 32, 64] {
        let value = format!(
            "%centred = sub i32 %t, 2
             %wide = sext i32 %centred to i128
             %value = trunc i128 %wide to i{width}"
        );
        let finish = format!("%long = zext i{width} %last to i128 %result = trunc i128 %long to i32");
        let mask = (1 << width) - 1;
        for (operation, combine) in operations {
            let last = |t| rivals(t).fold(-3, |total, rival| combine(total, i128::from(rival) - 2, mask));
            contend([&format!("i{width}"), "-3", operation], &value, &finish, |t| (last(t) & mask) as u32);
        }
    }
}

#[test]
fn floats_lose_no_update() {
    for ty in ["half", "bfloat", "float", "double"] {
        let value = format!("%value = uitofp i32 %t to {ty}");
        let finish = format!("%result = fptosi {ty} %last to i32");
        contend([ty, "2.0", "fadd"], &value, &finish, |t| 2 + rivals(t).sum::<u32>());
        contend([ty, "2.0", "fsub"], &value, &finish, |t| rivals(t).fold(2, u32::wrapping_sub));
        contend([ty, "2.0", "fmin"], &value, &finish, |t| (t % 4).min(2));
    }
}

#[test]
fn each_thread_finds_a_different_old_value() {
    let finish = "
          %ticket = zext i8 %old to i32
          %bit = shl i32 1, %ticket
          %tickets = getelementptr [2 x i32], ptr %memory, i32 %index, i32 16
          atomicrmw or ptr %tickets, i32 %bit monotonic
          call void @sync()
          %result = load i32, ptr %tickets";
    contend(["i8", "0", "uinc_wrap"], "%value = add i8 0, 99", finish, |_| (1 << (THREADS / 4)) - 1);
}

#[test]
fn a_plain_load_may_give_a_compare_and_swap_its_first_guess() {
    let body = "
          store i32 1, ptr addrspace(3) @shared
          call void @sync()
          %guess = load i32, ptr addrspace(3) @shared
          %new = or i32 %guess, 6
          cmpxchg ptr addrspace(3) @shared, i32 %guess, i32 %new monotonic monotonic
          call void @sync()
          %result = load i32, ptr addrspace(3) @shared
          ret i32 %result";
    check(SHARED, body, |_| 7);
}

#[test]
fn a_compare_and_swap_loop_retries_until_it_wins() {
    for width in [8, 16, 32, 64] {
        let body = format!(
            "br label %retry
             retry:
               %guess = phi i{width} [ 0, %entry ], [ %found, %retry ]
               %tripled = mul i{width} %guess, 3
               %new = add i{width} %tripled, 2
               %pair = cmpxchg ptr %memory, i{width} %guess, i{width} %new acq_rel monotonic
               %found = extractvalue {{ i{width}, i1 }} %pair, 0
               %won = extractvalue {{ i{width}, i1 }} %pair, 1
               br i1 %won, label %done, label %retry
             done:
               call void @sync()
               %result = load i32, ptr %memory
               ret i32 %result"
        );
        check("", &body, |_| ((3u64.pow(THREADS) - 1) & u64::MAX >> (64 - width)) as u32);
    }
}

#[test]
fn a_generic_pointer_may_lead_to_the_stack() {
    let callee = "define i64 @bump(ptr %p) noinline {
        store atomic i64 5, ptr %p monotonic, align 8
        %old = atomicrmw add ptr %p, i64 2 monotonic
        cmpxchg ptr %p, i64 7, i64 30 monotonic monotonic
        atomicrmw or ptr %p, i8 1 monotonic
        %new = load atomic i64, ptr %p acquire, align 8
        %sum = add i64 %old, %new
        ret i64 %sum
    }";
    let body = "%slot = alloca i64
        %own = getelementptr i64, ptr %memory, i32 %t
        %is_low = icmp ult i32 %t, 11
        %p = select i1 %is_low, ptr %own, ptr %slot
        %sum = call i64 @bump(ptr %p)
        %now = atomicrmw xchg ptr %p, i64 0 monotonic
        %total = add i64 %sum, %now
        %result = trunc i64 %total to i32
        ret i32 %result";
    check(callee, body, |_| 5 + 31 + 31);
}
