//! Equality, control, and the parts from which `library/control.scm` builds exceptions and parameters.

use flyby_base::{Result, fail};

use super::{DONE, Primitive, PrimitiveBody, Shortcut, ordered, plain};
use crate::data::{Condition, HeapObject};
use crate::expand::{FEATURES, USER};
use crate::{Machine, PrintStyle, Value};

pub fn primitives() -> Vec<Primitive> {
    vec![
        plain("eq? A B", |_, a| Ok((a[0] == a[1]).into())),
        plain("eqv? A B", |_, a| Ok((a[0] == a[1]).into())),
        plain("equal? A B", |m, a| Ok(m.heap.equal(a[0], a[1]).into())),
        plain("not VALUE", |_, a| Ok((!a[0].is_true()).into())).or(Shortcut::Not),
        plain("boolean? VALUE", |_, a| Ok(matches!(a[0], Value::Boolean(_)).into())),
        plain("boolean=? A B …", |m, a| {
            ordered(
                a,
                |value| if let Value::Boolean(truth) = value { Ok(truth) } else { Err(m.wrong("a boolean", value)) },
                bool::eq,
            )
        }),
        plain("procedure? VALUE", |m, a| Ok(m.is_procedure(a[0]).into())),
        plain("values VALUE …", |m, a| Ok(m.new_values(a))),
        Primitive::new("apply PROCEDURE ARGUMENT … LIST", PrimitiveBody::Apply),
        Primitive::new("%apply-values PROCEDURE VALUES", PrimitiveBody::ApplyValues),
        Primitive::new("call-with-current-continuation RECEIVER", PrimitiveBody::Capture),
        Primitive::new("call/cc RECEIVER", PrimitiveBody::Capture),
        Primitive::new("eval CODE [ENVIRONMENT]", PrimitiveBody::Eval),
        plain("interaction-environment", |_, _| Ok(Value::Environment(USER))),
        plain("%new-environment", |m, _| Ok(Value::Environment(m.new_top()))),
        plain("features", |m, _| {
            let features = FEATURES.map(|feature| m.new_symbol(feature));
            Ok(m.new_list(&features))
        }),
        plain("%accepts? PROCEDURE COUNT", |m, a| Ok(m.arity(a[0]).unwrap_or(0..=0).contains(&m.count(a[1])?).into())),
        plain("%winders [NEW]", |m, a| Ok(exchange(&mut m.winders, a))),
        plain("%handlers [NEW]", |m, a| Ok(exchange(&mut m.handlers, a))),
        plain("%parameter VALUE CONVERTER", |m, a| Ok(m.heap.add(HeapObject::Parameter(Box::new([a[0], a[1]]))))),
        plain("%converter PARAMETER", |m, a| {
            m.parameter(a[0])
                .map(|parts| parts[1])
                .map_err(|error| error.reworded(|cause| format!("parameterize {cause}")))
        }),
        plain("%exchange! PARAMETER VALUE", |m, a| Ok(exchange(&mut m.parameter_mut(a[0])?[0], &a[1..]))),
        plain("%condition MESSAGE IRRITANTS", |m, a| {
            Ok(m.heap.add(HeapObject::Condition(Box::new(Condition {
                message: a[0],
                irritants: a[1],
                from_reader: false,
            }))))
        }),
        plain("error-object? VALUE", |m, a| Ok(matches!(m.heap.object(a[0]), Some(HeapObject::Condition(_))).into())),
        plain("error-object-message ERROR", |m, a| condition(m, a[0]).map(|error| error.message)),
        plain("error-object-irritants ERROR", |m, a| condition(m, a[0]).map(|error| error.irritants)),
        plain("read-error? VALUE", |m, a| Ok(condition(m, a[0]).is_ok_and(|error| error.from_reader).into())),
        plain("file-error? VALUE", |_, _| Ok(Value::FALSE)),
        plain("%uncaught VALUE", |m, a| match condition(m, a[0]) {
            Ok(condition) => fail!("{}", m.complaint(condition.message, &m.unroll(condition.irritants).0)),
            Err(_) => {
                fail!(
                    "{} was raised, and nothing caught it; catch it with guard",
                    m.shortened(a[0], PrintStyle::Write, 200)
                )
            }
        }),
        plain("%nothing", |_, _| DONE),
    ]
}

/// A register's value, which the argument, if there is one, replaces.
fn exchange(register: &mut Value, arguments: &[Value]) -> Value {
    std::mem::replace(register, arguments.first().copied().unwrap_or(*register))
}

fn condition(m: &Machine, value: Value) -> Result<&Condition> {
    if let Some(HeapObject::Condition(condition)) = m.heap.object(value) {
        Ok(condition)
    } else {
        Err(m.wrong("an error object", value))
    }
}
