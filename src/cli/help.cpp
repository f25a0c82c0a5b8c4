#include "cli/cli.hpp"

#include <fmt/core.h>

#include "core/strings.hpp"
#include "core/version.hpp"

namespace blendspace::cli {
namespace {

using commands::Argument;
using commands::Command;

constexpr std::string_view purpose = "turn large, noisy knowledge into a space one can reason in";
constexpr std::string_view exit_codes =
    "0 done; 1 bad input, or a failed read or write; 2 wrong usage; 3 not converged;\n"
    "75 checkpointed, so run the same command again.";

std::string spelling(const Argument& flag) {
  const char letter = letter_of(flag);
  return fmt::format("{}--{}{}{}", letter != 0 ? fmt::format("-{}, ", letter) : "", flag.name,
                     flag.values.empty() ? "" : " ", flag.values);
}

/// `start`, and then the words of `text` on lines that begin at the column `indent`.
std::string wrapped(std::string start, const std::string& text, std::size_t indent) {
  constexpr std::size_t line_width = 100;
  std::string lines =
      start.size() + 1 < indent || start.empty() ? "" : std::exchange(start, {}) + '\n';
  std::string line = std::move(start);
  for (const std::string& word : split(text, ' ')) {
    if (line.size() + 1 + word.size() > line_width) lines += std::exchange(line, {}) + '\n';
    line.resize(line.size() > indent ? line.size() + 1 : indent, ' ');
    line += word;
  }
  return lines + line + '\n';
}

std::string roff(std::string_view text) {
  std::string out = "\\&";
  for (const char c : text) out += c == '\\' ? "\\e" : c == '-' ? "\\-" : std::string(1, c);
  return out;
}

}  // namespace

std::string overview(std::span<const Command> all) {
  std::string text = fmt::format(
      "blendspace: {}\n\nUsage: blendspace COMMAND [ARGUMENTS]\n\nCommands:\n", purpose);
  for (const Command& command : all)
    text += wrapped("  " + command.name, split(command.summary, '\n').front(), 14);
  return text + fmt::format(R"(
Examples:
  mpirun -n 2 blendspace build cn=conceptnet/ wn=/usr/share/wordnet -k 100 -o model.h5
  blendspace similar model.h5 dog
  blendspace predict model.h5 dog CapableOf _

`blendspace COMMAND --help` describes a command, and `blendspace --version` gives the version.

Exit codes: {}
)",
                            exit_codes);
}

std::string help(const Command& command) {
  std::string text =
      fmt::format("Usage: blendspace {} {} [OPTIONS]\n\n", command.name, command.usage);
  for (const std::string& paragraph : split(command.summary, '\n'))
    text += wrapped("", paragraph, 0);
  text += "\nOptions:\n";
  for (const Argument& flag : all_flags(command))
    text += wrapped("  " + spelling(flag), flag.help, 31);
  text += "\nExamples:\n";
  for (const std::string& example : command.examples) text += "  " + example + "\n";
  return text;
}

std::string man_page(std::span<const Command> all) {
  std::string page = fmt::format(
      ".TH BLENDSPACE 1 \"\" \"blendspace {}\"\n.SH NAME\nblendspace \\- {}\n"
      ".SH SYNOPSIS\n.B blendspace\n.I COMMAND\n[ARGUMENTS]\n.SH COMMANDS\n",
      program_version(), purpose);
  for (const Command& command : all) {
    page +=
        fmt::format(".SS {} {}\n{}\n", command.name, roff(command.usage), roff(command.summary));
    for (const Argument& flag : all_flags(command))
      page += fmt::format(".TP\n.B {}\n{}\n", roff(spelling(flag)), roff(flag.help));
    page += ".PP\n.nf\n";
    for (const std::string& example : command.examples) page += roff(example) + "\n";
    page += ".fi\n";
  }
  return page + fmt::format(".SH EXIT STATUS\n{}\n", exit_codes);
}

std::string bash_completion(std::span<const Command> all) {
  std::string names;
  std::string cases;
  for (const Command& command : all) {
    names += command.name + " ";
    std::string flags;
    for (const Argument& flag : all_flags(command)) {
      flags += " --" + flag.name;
      if (const std::vector<std::string> choices = flag.choices(); !choices.empty())
        cases += fmt::format("    '{} --{}') words='{}' ;;\n", command.name, flag.name,
                             join(choices, " "));
    }
    cases += fmt::format("    '{} '*) [[ $2 == -* ]] && words='{}' ;;\n", command.name, flags);
  }
  return fmt::format(R"(# shellcheck shell=bash
_blendspace() {{
  local words=''
  case "${{COMP_WORDS[1]}} $3" in
    *" $1") words='{}--help --version' ;;
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _blendspace blendspace
)",
                     names, cases);
}

}  // namespace blendspace::cli
