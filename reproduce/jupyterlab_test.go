package reproduce

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/net/websocket"

	"github.com/heirloom-mt/heirloom/reproduce/internal/ipynb"
)

func TestWhatANewUserTriesInJupyterLab(t *testing.T) {
	needMake(t)
	t.Parallel()
	server := startLab(t)
	kernel := server.open("/api/kernels", `{"name": "gonb"}`, "/api/kernels/%s/channels")
	contains := func(what, got string, want ...string) {
		t.Helper()
		for _, w := range want {
			if strings.Count(got, w) != 1 {
				t.Errorf("%s: want %q once in %s", what, w, got)
			}
		}
	}

	contains("a late cell run first", run(t, kernel, "%%\nprintln(child, parent, child)"), "undefined: ", "child, parent.", "Run All Above")

	quickstart, err := ipynb.Read("../notebooks/00-quickstart.ipynb")
	must(t, err)
	for _, cell := range quickstart.Cells {
		if cell.Tagged("setup") {
			run(t, kernel, string(cell.Source))
		}
	}
	const call = "%%\nexperiment.BalancedVocab"
	matches := ""
	for try := 0; try < 10 && matches == ""; try++ { // GoNB gives up on a gopls that is still reading the library
		matches = ask(t, kernel, "complete", strings.TrimSuffix(call, "Vocab"))
	}
	if !strings.Contains(matches, "BalancedVocab") {
		t.Errorf("the completions are %q", matches)
	}
	contains("contextual help", ask(t, kernel, "inspect", call), "equally many pairs")
	contains("a missing file", run(t, kernel, "%%\nlab.Check(lab.Resolve(experiment.Own(experiment.Files{Train: \"mine.tsv\"})))"),
		"/notebooks\n", "exit status 1")

	// 00 ends with Export, and 09 with Ship.
	printed := run(t, kernel, `var c = experiment.Pairs("et", "en")
var m = experiment.Baseline(c, experiment.BalancedVocab(c, c)).WithSteps(2)
%%
lab.Export(m)
lab.Ship("mine", m)`)
	commands := regexp.MustCompile(`(heirloom translate .*)</p>`).FindAllStringSubmatch(printed, -1)
	if len(commands) != 2 {
		t.Fatalf("want two commands in %s", printed)
	}
	for _, command := range commands {
		out := filepath.Join(t.TempDir(), "out")
		terminal := server.open("/api/terminals", `{"cwd": ""}`, "/terminals/websocket/%s")
		screen := enter(t, terminal, fmt.Sprintf("test -f 00-quickstart.ipynb && echo kumi | %s >'%s'", html.UnescapeString(command[1]), out))
		if translation, _ := os.ReadFile(out); strings.Count(string(translation), "\n") != 1 {
			t.Errorf("%s wrote %q, with this on the screen: %s", command[1], translation, screen)
		}
	}
}

// enter runs a command in a terminal, and returns what was on its screen when it closed.
func enter(t *testing.T, terminal *websocket.Conn, command string) (screen string) {
	t.Helper()
	must(t, websocket.JSON.Send(terminal, []string{"stdin", command + "; exit\r"}))
	for {
		var message []any
		if err := websocket.JSON.Receive(terminal, &message); err != nil || message[0] == "disconnect" {
			return screen
		}
		screen += fmt.Sprint(message[1])
	}
}
