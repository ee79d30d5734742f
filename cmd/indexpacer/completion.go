package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/indexpacer/indexpacer/shared/request"
)

// Each script has the shell run indexpacer with the line so far in COMP_LINE.
// The libraries that do this for kong leave PowerShell out.
var completionScripts = map[string]string{
	"bash": `complete -o default -C indexpacer indexpacer`,
	"zsh": `(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
autoload -Uz bashcompinit && bashcompinit
complete -o default -C indexpacer indexpacer`,
	"fish": `function __indexpacer_complete
    set -lx COMP_LINE (commandline -cp)
    indexpacer
end
complete -c indexpacer -a '(__indexpacer_complete)'`,
	"powershell": `Register-ArgumentCompleter -Native -CommandName indexpacer, indexpacer.exe -ScriptBlock {
    param($word, $command, $cursor)
    $length = $cursor - $command.Extent.StartOffset
    $env:COMP_LINE = $command.Extent.Text.PadRight($length).Substring(0, $length)
    try { indexpacer } finally { Remove-Item Env:COMP_LINE }
}`,
}

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish,powershell" help:"bash, zsh, fish or powershell."`
}

func (*completionCommand) Help() string {
	return `Tab then completes commands, flags and indexers' names. Put one of these in your shell's start-up file:

  eval "$(indexpacer completion bash)"
  eval "$(indexpacer completion zsh)"
  indexpacer completion fish | source
  indexpacer completion powershell | Out-String | Invoke-Expression`
}

func (c *completionCommand) Run(con *console) error {
	return con.print(completionScripts[c.Shell] + "\n")
}

// completeLine prints what the word at the shell's cursor could become. Where it
// prints nothing, the shell offers files.
func completeLine(ctx context.Context, con *console, root *kong.Node, line string) {
	if point, err := strconv.Atoi(con.getenv("COMP_POINT")); err == nil && point >= 0 && point < len([]rune(line)) {
		line = string([]rune(line)[:point])
	}
	start := strings.LastIndexAny(line, " \t") + 1
	before, word := strings.Fields(line[:start]), line[start:]
	if len(before) == 0 {
		return
	}
	indexers := func() []string {
		return indexersOnRecord(ctx, con, targetFlags{URL: typedValue(before, "--url"), Service: typedValue(before, "--service")})
	}
	for _, choice := range choicesAfter(root, before[1:], word, indexers) {
		if choice != "" && strings.HasPrefix(choice, word) {
			fmt.Fprintln(con.stdout, choice)
		}
	}
}

// typedValue is what a flag has been given on the line so far.
func typedValue(typed []string, flag string) string {
	for i, word := range typed {
		if value, joined := strings.CutPrefix(word, flag+"="); joined {
			return value
		}
		if word == flag && i+1 < len(typed) {
			return typed[i+1]
		}
	}
	return ""
}

// choicesAfter lists what may follow the words typed so far.
func choicesAfter(command *kong.Node, typed []string, word string, indexers func() []string) (choices []string) {
	for _, child := range command.Children {
		if len(typed) > 0 && typed[0] == child.Name {
			return choicesAfter(child, typed[1:], word, indexers)
		}
	}
	flags := slices.Concat(command.AllFlags(true)...)
	for _, flag := range flags {
		if len(typed) > 0 && !flag.IsBool() && slices.Contains([]string{"--" + flag.Name, "-" + string(flag.Short)}, typed[len(typed)-1]) {
			return flag.EnumSlice()
		}
	}
	switch {
	case strings.HasPrefix(word, "-"):
		for _, flag := range flags {
			choices = append(choices, "--"+flag.Name)
		}
	case len(command.Positional) == 0:
		for _, child := range command.Children {
			choices = append(choices, child.Name)
		}
	case command.Positional[0].Name == "indexer":
		return indexers()
	default:
		return command.Positional[0].EnumSlice()
	}
	return choices
}

// indexersOnRecord gives up soon and in silence, since a person is typing.
func indexersOnRecord(ctx context.Context, con *console, flags targetFlags) (names []string) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	found, err := flags.find(con)
	if err != nil {
		return nil
	}
	list, _ := found.app.Indexers().Do(ctx)
	for _, ix := range list.Indexers {
		// The shell puts these on the command line unquoted.
		if name, err := request.IndexerName(ix.Indexer); err == nil {
			names = append(names, name)
		}
	}
	return names
}
