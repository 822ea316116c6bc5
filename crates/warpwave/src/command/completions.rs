//! Scripts that complete the command line in a shell, made from the tables of flags.

use super::flags::{FLAGS, Flag, Takes};
use super::{Failure, run};
use crate::suggest::unknown;

const SUBCOMMANDS: &str = "run disasm abi targets completions";
type Script = fn(&[Word]) -> String;
const SHELLS: [(&str, Script); 3] = [("bash", bash), ("zsh", zsh), ("fish", fish)];

/// A flag as the help spells it, up to its value.
struct Word {
    stem: &'static str,
    help: &'static str,
    takes_value: bool,
    choices: Vec<&'static str>,
}

impl Word {
    fn of(flag: &Flag) -> Self {
        let (stem, value) = flag.usage.split_once([' ', '=', '[']).unwrap_or((flag.usage, ""));
        let choices = match value {
            "CPU" => crate::targets().map(|target| target.name()).collect(),
            _ if value.contains('|') => value.trim_matches(['=', ']']).split('|').collect(),
            _ => Vec::new(),
        };
        Self { stem, help: flag.help, takes_value: !matches!(flag.takes, Takes::Optional(_)), choices }
    }
}

pub fn script(shell: &str) -> Result<String, Failure> {
    let own = run::flags::FLAGS.iter().filter(|flag| FLAGS.iter().all(|general| general.name() != flag.name()));
    let words: Vec<Word> = FLAGS.iter().chain(own).filter(|flag| !flag.help.is_empty()).map(Word::of).collect();
    let known = SHELLS.iter().find(|known| known.0 == shell);
    let complain =
        || Failure::usage(unknown("shell", shell, SHELLS.map(|known| known.0)) + "; there are bash, zsh and fish");
    Ok(known.ok_or_else(complain)?.1(&words))
}

fn bash(words: &[Word]) -> String {
    let arm = |word: &Word| format!("    {}) choices='{}' ;;\n", word.stem, word.choices.join(" "));
    let arms: String = words.iter().filter(|word| !word.choices.is_empty()).map(arm).collect();
    let stems = words.iter().map(|word| word.stem).collect::<Vec<_>>().join(" ");
    format!(
        r#"_warpwave() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} flag=${{COMP_WORDS[COMP_CWORD-1]}} choices=
  [[ $flag == = ]] && flag=${{COMP_WORDS[COMP_CWORD-2]}}
  [[ $word == = ]] && word=
  case $flag in
{arms}    completions) choices='bash zsh fish' ;;
  esac
  [[ $word == -* ]] && choices='{stems}'
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
  if [[ $COMP_CWORD == 1 && $word != -* ]]; then
    mapfile -t COMPREPLY < <(compgen -f -W '{SUBCOMMANDS}' -- "$word")
    compopt -o filenames 2>/dev/null
  fi
  return 0
}}
complete -o default -F _warpwave warpwave
"#
    )
}

fn zsh(words: &[Word]) -> String {
    let line = |word: &Word| {
        let value = match (word.takes_value, word.choices.join(" ")) {
            (false, _) => String::new(),
            (true, choices) if choices.is_empty() => ":value:_files".to_owned(),
            (true, choices) => format!(":value:({choices})"),
        };
        let joint = if word.takes_value && word.stem.len() > 2 { "=" } else { "" };
        format!("  '*{}{joint}[{}]{value}' \\\n", word.stem, word.help.replace('\'', r"'\''"))
    };
    let lines: String = words.iter().map(line).collect();
    let first = format!(r#"'1:input: _alternative "commands:command:({SUBCOMMANDS})" files:file:_files'"#);
    format!("#compdef warpwave\n_arguments \\\n{lines}  {first} '*:file:_files'\n")
}

fn fish(words: &[Word]) -> String {
    let line = |word: &Word| {
        let name = word.stem.strip_prefix("--").map_or(format!("-o {}", &word.stem[1..]), |long| format!("-l {long}"));
        let value = match (word.takes_value, word.choices.join(" ")) {
            (false, _) => String::new(),
            (true, choices) if choices.is_empty() => " -r".to_owned(),
            (true, choices) => format!(" -x -a '{choices}'"),
        };
        format!("complete -c warpwave {name}{value} -d '{}'\n", word.help.replace('\'', r"\'"))
    };
    format!("complete -c warpwave -n __fish_use_subcommand -a '{SUBCOMMANDS}'\n")
        + &words.iter().map(line).collect::<String>()
}
