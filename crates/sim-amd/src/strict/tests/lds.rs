use warpwave_sim::Cause;

use super::gfx942;
use crate::strict::{Accesses, Checks, Monitor};

/// Each memory instruction touches the word of LDS at its offset.
fn issue<'a>(monitor: &mut Monitor<'a>, program: &'a [Checks]) -> Result<(), Cause> {
    let mut accesses = Accesses::default();
    program.iter().try_for_each(|checks| {
        monitor.issue(checks)?;
        monitor.before_access(checks, &mut accesses);
        accesses.note(checks.facts.instruction.modifiers.offset as u64, 4);
        monitor.after_access(checks, &mut accesses)
    })
}

/// One wave runs `before`; after a barrier, it runs `own` and another wave `other`.
fn fault(before: &str, own: &str, other: &str) -> Option<String> {
    let [before, own, other] = [before, own, other].map(|program| gfx942().prepare(program).unwrap());
    let [mut first, mut second] = [(); 2].map(|()| Monitor::new(gfx942().isa, false, false));
    issue(&mut first, &before).unwrap();
    Monitor::meet(&mut [&mut first, &mut second]);
    issue(&mut first, &own).and_then(|()| issue(&mut second, &other)).err().map(|cause| cause.to_string())
}

const READ: &str = "ds_read_b32 v1, v0 offset:8";

#[test]
fn another_wave_sees_only_what_was_waited_for_before_the_barrier() {
    let write = "ds_write_b32 v0, v0 offset:8";
    assert_eq!(
        fault(write, "s_waitcnt lgkmcnt(0)", READ).unwrap(),
        "LDS offset 8 is read while another wave's `ds_write_b32 v0, v0 offset:8` may still be outstanding; it needs \
         s_waitcnt lgkmcnt(0) before the barrier"
    );
    assert_eq!(fault(write, READ, "ds_read_b32 v1, v0 offset:4; ds_read_b32 v1, v0 offset:12"), None);
    assert_eq!(fault(&format!("{write}; ds_write_b32 v0, v0; s_waitcnt lgkmcnt(1)"), "", READ), None);
}

#[test]
fn a_load_into_lds_is_waited_for_even_by_its_own_wave() {
    let load = "global_load_lds_dword v[2:3], off offset:8";
    assert!(fault(load, READ, "").unwrap().ends_with("vmcnt(0) first"));
    assert!(fault(load, "", READ).unwrap().ends_with("vmcnt(0) before the barrier"));
    assert_eq!(fault(&format!("{load}; global_load_lds_dword v[2:3], off; s_waitcnt vmcnt(1)"), READ, READ), None);
}
