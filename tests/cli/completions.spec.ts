import { expect, test } from "../harness/index.ts";

/** Each loads ./script as its shell would, and prints what Tab offers at the end of $LINE. */
const PRESS_TAB = {
  bash: `source ./script
    read -ra COMP_WORDS <<< "$LINE"; COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
    _holdfast holdfast "\${COMP_WORDS[-1]}" "\${COMP_WORDS[-2]}"; echo "\${COMPREPLY[@]}"`,
  fish: `source ./script; complete --do-complete "$LINE"`,
  // zsh completes only in its line editor, so a second one runs on a pseudo-terminal.
  zsh: `zmodload zsh/zpty; cp script _holdfast; zpty inner zsh -f
    zpty -w inner 'fpath=($PWD $fpath); autoload compinit; compinit -u -D; echo RE""ADY'
    zpty -r inner seen '*READY*'
    zpty -w inner "$LINE"$'\\t\\C-aecho "E""ND "'
    zpty -r inner seen '*END holdfast*\n'; echo "$seen"; zpty -d inner`,
};

for (const [shell, pressTab] of Object.entries(PRESS_TAB)) {
  test(`${shell} completes commands and flags, and offers no hidden command`, async ({ holdfast, sandbox }) => {
    const script = await holdfast.ok("completions", shell);
    sandbox.write("script", script);
    const offers = async (LINE: string) =>
      (await sandbox.spawn(shell, ["-c", pressTab], { env: { LINE } }).exited).stdout;
    expect(await offers("holdfast wat")).toContain("watch");
    expect(await offers("holdfast send --aft")).toContain("--after-background");
    expect(await offers("holdfast list --js")).toContain("--json");
    expect(script).not.toContain("demo-agent");
  });
}
