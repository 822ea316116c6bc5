//! Who uses each value, and where each is defined.

use cranelift_entity::EntityRef;
use warpwave_ir::{Block, Function, Value};

pub struct Users {
    users: Vec<Value>,
    /// Where each value's users start, and then where the last one's end.
    starts: Vec<u32>,
    blocks: Vec<Block>,
}

impl Users {
    pub fn new(function: &Function, order: &[Block]) -> Self {
        let count = function.value_count();
        let (mut starts, mut blocks) = (vec![0; count + 1], vec![Function::ENTRY; count]);
        for &block in order {
            for &value in &function.blocks[block] {
                let parts = function.ty(value).tuple_len();
                blocks[value.index()] = block;
                if parts > 0 {
                    blocks[value.index() + 1..][..parts as usize].fill(block);
                    starts[value.index()] += parts;
                }
                function.operands(value).iter().for_each(|used| starts[used.index()] += 1);
            }
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut users = vec![Value::new(0); total as usize];
        for_each_use(function, order, |used, user| {
            starts[used.index()] -= 1;
            users[starts[used.index()] as usize] = user;
        });
        Self { users, starts, blocks }
    }

    /// In the order of the code.
    #[inline]
    pub fn of(&self, value: Value) -> &[Value] {
        &self.users[self.starts[value.index()] as usize..self.starts[value.index() + 1] as usize]
    }

    #[inline]
    pub fn block_of(&self, value: Value) -> Block {
        self.blocks[value.index()]
    }
}

/// From the last use to the first.
#[inline]
fn for_each_use(function: &Function, order: &[Block], mut visit: impl FnMut(Value, Value)) {
    for &block in order.iter().rev() {
        for &user in function.blocks[block].iter().rev() {
            if function.ty(user).tuple_len() > 0 {
                function.parts(user).rev().for_each(|part| visit(user, part));
            }
            function.operands(user).iter().for_each(|&used| visit(used, user));
        }
    }
}
