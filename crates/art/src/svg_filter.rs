//! Writes a filter as an element of SVG.

use std::fmt::Debug;

use filtra_types::{Color, ColorMatrix, CompositeOperator, Filter, Input, Node, Primitive};
use glam::Vec3;

/// The name of a variant as CSS spells it, such as `color-dodge`.
pub(crate) fn keyword(variant: &dyn Debug) -> String {
    let name = format!("{variant:?}");
    let words =
        name.chars().flat_map(|letter| [letter.is_uppercase().then_some('-'), Some(letter.to_ascii_lowercase())]);
    words.flatten().skip(1).collect()
}

/// Only what shadows and glows are made of can be written. Any other primitive passes its input on.
pub(crate) fn element<Image>(id: &str, filter: &Filter<Image>) -> String {
    let region = filter.region;
    let place = format!(r#"x="{}" y="{}" width="{}" height="{}""#, region.x, region.y, region.width, region.height);
    let nodes: String = filter.nodes().iter().enumerate().map(|(index, node)| primitive(index, node)).collect();
    format!(r#"<filter id="{id}" filterUnits="userSpaceOnUse" {place}>{nodes}</filter>"#)
}

fn flood(color: Color, opacity: f32) -> String {
    format!(
        r#"flood-color="{}" flood-opacity="{}""#,
        crate::svg::color(Vec3::new(color.r, color.g, color.b)),
        color.a * opacity
    )
}

fn primitive<Image>(index: usize, node: &Node<Image>) -> String {
    let names = node.inputs.iter().map(|input| match input {
        Input::Result(index) => format!("result{index}"),
        source => format!("{source:?}"),
    });
    let mut inside = String::new();
    let (tag, mut attributes) = match &node.primitive {
        Primitive::GaussianBlur(blur) => {
            ("GaussianBlur", format!(r#"stdDeviation="{} {}""#, blur.std_dev_x, blur.std_dev_y))
        }
        Primitive::Offset(offset) => ("Offset", format!(r#"dx="{}" dy="{}""#, offset.dx, offset.dy)),
        Primitive::Flood(own) => ("Flood", flood(own.color, own.opacity)),
        Primitive::Blend(blend) => ("Blend", format!(r#"mode="{}""#, keyword(&blend.mode))),
        Primitive::DropShadow(own) => {
            let form = format!(r#"dx="{}" dy="{}" stdDeviation="{} {}""#, own.dx, own.dy, own.std_dev_x, own.std_dev_y);
            ("DropShadow", format!("{form} {}", flood(own.color, own.opacity)))
        }
        Primitive::Morphology(own) => (
            "Morphology",
            format!(r#"operator="{}" radius="{} {}""#, keyword(&own.operator), own.radius_x, own.radius_y),
        ),
        Primitive::Composite(composite) => (
            "Composite",
            match composite.operator {
                CompositeOperator::Arithmetic { k1, k2, k3, k4 } => {
                    format!(r#"operator="arithmetic" k1="{k1}" k2="{k2}" k3="{k3}" k4="{k4}""#)
                }
                operator => format!(r#"operator="{}""#, keyword(&operator)),
            },
        ),
        Primitive::ColorMatrix(matrix) => (
            "ColorMatrix",
            match matrix {
                ColorMatrix::Matrix(values) => {
                    format!(r#"values="{}""#, values.map(|value| value.to_string()).join(" "))
                }
                ColorMatrix::Saturate(share) => format!(r#"type="saturate" values="{share}""#),
                ColorMatrix::HueRotate(degrees) => format!(r#"type="hueRotate" values="{degrees}""#),
                ColorMatrix::LuminanceToAlpha => r#"type="luminanceToAlpha""#.into(),
            },
        ),
        Primitive::Merge(_) => {
            inside = names.clone().map(|name| format!(r#"<feMergeNode in="{name}"/>"#)).collect();
            ("Merge", String::new())
        }
        _ => ("Offset", String::new()),
    };
    attributes.extend(["in", "in2"].iter().zip(names).map(|(attribute, name)| format!(r#" {attribute}="{name}""#)));
    let own = node.subregion;
    let sides = [("x", own.x), ("y", own.y), ("width", own.width), ("height", own.height)];
    attributes.extend(sides.iter().filter_map(|(attribute, value)| Some(format!(r#" {attribute}="{}""#, (*value)?))));
    let space = node.color_interpolation.keyword();
    format!(r#"<fe{tag} {attributes} color-interpolation-filters="{space}" result="result{index}">{inside}</fe{tag}>"#)
}
