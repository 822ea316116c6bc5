use warpwave_interpreter::Argument;

use crate::harness::Optimized;

#[test]
fn a_small_function_is_inlined_and_dropped() {
    let optimized = Optimized::new(
        "define linkonce_odr i32 @twice(i32 %x) {
           %y = add i32 %x, %x
           ret i32 %y
         }
         define i32 @f(i32 %x) {
           %y = call i32 @twice(i32 %x)
           ret i32 %y
         }",
    );
    assert!(optimized.check(&[Argument::Bits(21)]));
    assert_eq!(optimized.count("call"), 0);
    assert!(!optimized.text().contains("define internal"));
}
