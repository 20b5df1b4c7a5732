package report

import (
	"fmt"
	"os"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"
)

// TransientTag opens the HTML of progress and news in a notebook. Outputs that start with it
// depend on what was already stored, so they are dropped before a notebook is committed.
const TransientTag = `<div class="heirloom-transient">`

// A bundle is one notebook output in several formats, of which a viewer shows the richest.
type bundle = map[protocol.MIMEType]any

func showInNotebook(item Item) error {
	data, err := item.rich()
	if err != nil {
		return err
	}
	showTransient(newsID(), "")
	gonbui.SendData(&protocol.DisplayData{Data: data})
	gonbui.Sync() // the cell may end next, and would lose what is still in the pipe
	return gonbui.Error()
}

// showTransient replaces the block with the given id. Jupyter can empty a block but not remove it.
func showTransient(id, html string) {
	gonbui.UpdateHTML(id, TransientTag+html+"</div>")
}

// newsID names the running cell's block of news: each cell is a process of its own.
func newsID() string {
	return fmt.Sprintf("heirloom-news-%d", os.Getpid())
}

// htmlBundle pairs HTML with its plain form. The classes stop MathJax, old and new, from
// reading the text between two dollar signs as a formula.
func htmlBundle(html, plain string) bundle {
	return bundle{
		protocol.MIMETextHTML:  `<div class="tex2jax_ignore mathjax_ignore">` + "\n" + html + "</div>",
		protocol.MIMETextPlain: plain,
	}
}
