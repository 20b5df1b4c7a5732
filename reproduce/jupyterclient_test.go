package reproduce

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/net/websocket"
)

// A labServer is JupyterLab on loopback, spoken to as its page in a browser does.
type labServer struct {
	t           *testing.T
	host, token string
}

// startLab starts it as make lab does, at smoke scale on a new store.
func startLab(t *testing.T) labServer {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	s := labServer{t, free.Addr().String(), rand.Text()}
	must(t, free.Close())
	_, port, _ := net.SplitHostPort(s.host)

	cmd := exec.CommandContext(t.Context(), os.Getenv("HEIRLOOM_JUPYTER"), "lab", "--allow-root", "--no-browser",
		"--ip=127.0.0.1", "--port="+port, "--port-retries=0", "--log-level=CRITICAL")
	cmd.Env = append(cmd.Environ(), "JUPYTER_TOKEN="+s.token, "JUPYTER_CONFIG_DIR="+t.TempDir(), "SHELL=/bin/sh", "GOFLAGS=-ldflags=-s",
		"HEIRLOOM_SCALE=smoke", "HEIRLOOM_HOME="+t.TempDir(), "HEIRLOOM_OUT="+t.TempDir())
	cmd.Dir, cmd.Cancel = "../notebooks", func() error { return cmd.Process.Signal(syscall.SIGTERM) } // so that it stops its kernel
	must(t, cmd.Start())
	ended := make(chan struct{})
	go func() { _ = cmd.Wait(); close(ended) }()
	t.Cleanup(func() { <-ended })
	for {
		if conn, err := net.Dial("tcp", s.host); err == nil {
			must(t, conn.Close())
			return s
		}
		select {
		case <-ended:
			t.Fatalf("%s ended: %s", cmd, cmd.ProcessState)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// open makes a kernel or a terminal, and connects to it.
func (s labServer) open(path, request, socket string) *websocket.Conn {
	response, err := http.Post("http://"+s.host+path+"?token="+s.token, "application/json", strings.NewReader(request))
	must(s.t, err)
	defer response.Body.Close()
	var made struct{ ID, Name string }
	if must(s.t, json.NewDecoder(response.Body).Decode(&made)); made.ID == "" {
		made.ID = made.Name
	}
	conn, err := websocket.Dial("ws://"+s.host+fmt.Sprintf(socket, made.ID)+"?token="+s.token, "", "http://"+s.host)
	must(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func run(t *testing.T, kernel *websocket.Conn, cell string) string {
	t.Helper()
	return ask(t, kernel, "execute", cell)
}

// ask sends the kernel a request about code, with the cursor at its end, and returns all that the page would show.
func ask(t *testing.T, kernel *websocket.Conn, kind, code string) (shown string) {
	t.Helper()
	type object = map[string]any
	id := rand.Text()
	must(t, websocket.JSON.Send(kernel, object{"channel": "shell", "parent_header": object{}, "metadata": object{},
		"header": object{"msg_id": id, "msg_type": kind + "_request", "version": "5.3"},
		"content": object{"code": code, "cursor_pos": len(code), "detail_level": 0,
			"silent": false, "store_history": true, "allow_stdin": false}}))
	for replied, idle := false, false; !replied || !idle; {
		var m struct {
			Channel string
			Parent  object `json:"parent_header"`
			Content struct {
				State              string `json:"execution_state"`
				Text               string
				Traceback, Matches []string
				Data               object
			}
		}
		if must(t, websocket.JSON.Receive(kernel, &m)); m.Parent["msg_id"] != id {
			continue
		}
		replied, idle = replied || m.Channel == "shell", idle || m.Content.State == "idle"
		if c := m.Content; m.Channel == "iopub" || kind != "execute" {
			shown += c.Text + strings.Join(append(c.Traceback, c.Matches...), "\n")
			for _, format := range []string{"text/html", "text/markdown"} {
				text, _ := c.Data[format].(string)
				shown += text
			}
		}
	}
	return shown
}
