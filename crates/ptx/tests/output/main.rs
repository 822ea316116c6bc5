//! Compiles small modules and reads the PTX. Every function is verified after every pass.

mod accumulators;
mod arithmetic;
mod asm;
mod convention;
mod intrinsics;
mod memory;
mod symbols;

use std::collections::HashMap;

use warpwave_ir::{Module, Result};
use warpwave_ptx::{Options, PASSES, Processor, compile};
use warpwave_reader::{ReadOptions, read};
use warpwave_verifier::{Form, verify_function};

fn options(processor: &str) -> Options {
    Options::new(Processor::from_name(processor).unwrap())
}

fn module(source: &str) -> Result<Module> {
    read(source.as_bytes(), &ReadOptions { triple: Some("nvptx64-nvidia-cuda"), data_layout: None })
}

fn ptx(source: &str, options: &Options) -> Result<String> {
    compile(module(source)?, options, &|pass, module, id, function| {
        let is_legal = PASSES.iter().skip_while(|&&name| name != "split").any(|&name| name == pass);
        let form = if is_legal { Form::Legal } else { Form::Canonical };
        verify_function(module, id, function, form).unwrap_or_else(|error| panic!("after {pass}: {error}"));
    })
    .map(|compiled| compiled.text)
}

/// A function that gives what `callee` gives. An argument `TYPE _` is a parameter.
fn wrap(result: &str, callee: &str, originals: &[&str]) -> String {
    let name = |(index, argument): (usize, &&str)| argument.replace(" _", &format!(" %a{index}"));
    let arguments: Vec<String> = originals.iter().enumerate().map(name).collect();
    let params: Vec<&str> = arguments
        .iter()
        .map(String::as_str)
        .zip(originals)
        .filter(|(_, original)| original.ends_with(" _"))
        .map(|pair| pair.0)
        .collect();
    let (assign, value) = if result == "void" { ("", "") } else { ("%r =", "%r") };
    let (params, arguments) = (params.join(", "), arguments.join(", "));
    format!("define {result} @f({params}) {{\n{assign} call {result} {callee}({arguments})\nret {result} {value}\n}}\n")
}

/// The instructions of `f`, without those that pass its parameters and its result. A register loaded from a parameter
/// is `a0`, `a1` and so on, and the others are numbered as they appear.
fn instructions(ptx: &str) -> Vec<String> {
    let (mut names, mut lines) = (HashMap::new(), Vec::new());
    let (mut params, mut others) = (0.., 0..);
    let mut body: Vec<&str> = ptx.lines().skip_while(|&line| line != "{").map(str::trim).collect();
    body.sort_by_key(|line| line.split_once("[f_param_").map_or("~", |(_, place)| place));
    for line in body {
        let is_load = line.starts_with("ld.param");
        if ["{", "}", ""].contains(&line) || [".reg", "st.param", "ret", "$L__BB"].iter().any(|s| line.starts_with(s)) {
            continue;
        }
        let mut pieces = line.split('%');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (word, rest) = piece.split_at(piece.find(|c: char| !c.is_alphanumeric()).unwrap_or(piece.len()));
            let class = word.trim_end_matches(char::is_numeric);
            text += names.entry(word).or_insert_with(|| match class {
                _ if is_load => format!("a{}", params.next().unwrap()),
                "p" | "rs" | "r" | "rd" | "rq" => format!("{class}{}", others.next().unwrap()),
                _ => format!("%{word}"),
            });
            text += rest;
        }
        lines.extend((!is_load).then_some(text));
    }
    lines
}

#[track_caller]
fn assert_fails(outcome: Result<String>, cause: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[track_caller]
fn assert_has(ptx: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(ptx.contains(piece), "no {piece:?} in\n{ptx}");
    }
}
