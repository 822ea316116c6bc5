//! Edits of a MessagePack document. A node that is not of the kind wanted is replaced.

use warpwave_code_object::Value;

pub(super) trait Edit {
    /// The entry of a map, which is nil if it is new.
    fn entry(&mut self, key: impl Into<Value>) -> &mut Value;

    /// The first item of an array.
    fn first(&mut self) -> &mut Value;

    fn set(&mut self, key: impl Into<Value>, value: impl Into<Value>) {
        *self.entry(key) = value.into();
    }
}

impl Edit for Value {
    fn entry(&mut self, key: impl Into<Value>) -> &mut Value {
        let Value::Map(entries) = self else {
            *self = Value::Map(Vec::new());
            return self.entry(key);
        };
        let key = key.into();
        let index = entries.iter().position(|entry| entry.0 == key).unwrap_or(entries.len());
        entries.extend((index == entries.len()).then_some((key, Value::Nil)));
        &mut entries[index].1
    }

    fn first(&mut self) -> &mut Value {
        if self.as_array().is_none_or(Vec::is_empty) {
            *self = Value::Array(vec![Value::Nil]);
        }
        match self {
            Value::Array(items) => &mut items[0],
            other => other,
        }
    }
}
