//! Colours and emphasis from "select graphic rendition" codes.

use holdfast_api::{Color, Style};

pub fn apply(style: &mut Style, params: &vte::Params) {
    let mut params = params.iter();
    while let Some(param) = params.next() {
        let theme =
            |base: u16, offset: u8| u8::try_from(param[0] - base).ok().map(|index| Color::Theme(index + offset));
        // The arguments of an extended colour follow after colons, or as parameters of their own.
        let mut extended = || match param {
            [_] => extended(&mut params.by_ref().map(|param| param[0])),
            [_, 2, _, rgb @ ..] if rgb.len() == 3 => extended(&mut [2].iter().chain(rgb).copied()),
            _ => extended(&mut param[1..].iter().copied()),
        };
        match param[0] {
            0 => *style = Style::default(),
            1 => style.bold = true,
            2 => style.dim = true,
            3 => style.italic = true,
            4 => style.underline = param.get(1) != Some(&0),
            22 => (style.bold, style.dim) = (false, false),
            23 => style.italic = false,
            24 => style.underline = false,
            30..=37 => style.color = theme(30, 0),
            38 => style.color = extended(),
            39 => style.color = None,
            40..=47 => style.background = theme(40, 0),
            48 => style.background = extended(),
            49 => style.background = None,
            // The colour of an underline is not drawn, but its arguments are no codes.
            58 => _ = extended(),
            90..=97 => style.color = theme(90, 8),
            100..=107 => style.background = theme(100, 8),
            _ => {}
        }
    }
}

fn extended(arguments: &mut dyn Iterator<Item = u16>) -> Option<Color> {
    let mut next = || u8::try_from(arguments.next()?).ok();
    match next()? {
        2 => Some(Color::Rgb([next()?, next()?, next()?])),
        5 => Some(match next()? {
            index @ ..16 => Color::Theme(index),
            index @ ..232 => {
                let level = |step: u8| if step == 0 { 0 } else { 55 + step * 40 };
                Color::Rgb([(index - 16) / 36, (index - 16) / 6 % 6, (index - 16) % 6].map(level))
            }
            grey => Color::Rgb([8 + (grey - 232) * 10; 3]),
        }),
        _ => None,
    }
}
