package exchange_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// recorded is what Transformers made of the fixture.
type recorded struct {
	Job    job
	Answer answer
}

var weightFiles = []string{"model.safetensors", "pytorch_model.bin", "legacy.bin"}

func TestAnImportedModelGivesTransformersAnswers(t *testing.T) {
	var r recorded
	must(0, json.Unmarshal(read("testdata", "transformers.json"), &r))
	model := must(open(t, fixture))
	checkAnswer(t, model, r.Job, r.Answer)
	for _, name := range weightFiles {
		if other := must(open(t, copyOf(t, name))); !reflect.DeepEqual(other.Weights, model.Weights) {
			t.Errorf("%s gives other weights", name)
		}
	}
	if named := must(open(t, filepath.Join(fixture, "model.safetensors"))); named.Config != model.Config {
		t.Errorf("named by its weights, it is %+v", named.Config)
	}
}

func TestTheEmbeddingIsFoundUnderAnotherNameAndAStaleOneIsIgnored(t *testing.T) {
	want := must(open(t, fixture)).Weights
	for name, edit := range map[string]func(header map[string]any){
		"another name": func(h map[string]any) {
			h["model.decoder.embed_tokens.weight"] = h["model.shared.weight"]
			delete(h, "model.shared.weight")
		},
		"stale tensors": func(h map[string]any) {
			h["lm_head.weight"], h["model.encoder.embed_positions.weight"] = h["final_logits_bias"], h["final_logits_bias"]
		},
	} {
		dir := copyOf(t, "model.safetensors")
		editHeader(dir, edit)
		if got := must(open(t, dir)).Weights; !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives other weights", name)
		}
	}
}

func editHeader(dir string, edit func(map[string]any)) {
	file, header := read(dir, "model.safetensors"), map[string]any{}
	end := 8 + binary.LittleEndian.Uint64(file)
	must(0, json.Unmarshal(file[8:end], &header))
	edit(header)
	text := must(json.Marshal(header))
	write(dir, "model.safetensors", slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text, file[end:]))
}

func TestWhatCannotBeImportedGetsOneMessage(t *testing.T) {
	set := func(file, key string, value any) func(string) {
		return func(dir string) {
			var object map[string]any
			must(0, json.Unmarshal(read(dir, file), &object))
			object[key] = value
			write(dir, file, must(json.Marshal(object)))
		}
	}
	put := func(file, text string) func(string) { return func(dir string) { write(dir, file, []byte(text)) } }
	pickled := func(text string) func(string) {
		return func(dir string) {
			var file bytes.Buffer
			archive := zip.NewWriter(&file)
			must(must(archive.Create("model/data.pkl")).Write([]byte(text)))
			must(0, archive.Close())
			must(0, os.Remove(filepath.Join(dir, "model.safetensors")))
			write(dir, "pytorch_model.bin", file.Bytes())
		}
	}
	tensor := func(key string, value any) func(string) {
		return func(dir string) {
			editHeader(dir, func(h map[string]any) { h["model.encoder.layers.0.fc1.weight"].(map[string]any)[key] = value })
		}
	}
	for _, c := range []struct {
		damage func(dir string)
		want   string
	}{
		{put("config.json", `{"model_type": "t5", "d_model": [1]}`), `model_type "t5": only Marian models`},
		{put("config.json", "{"), "config.json is damaged"},
		{set("config.json", "share_encoder_decoder_embeddings", false), "several embedding matrices"},
		{set("config.json", "decoder_ffn_dim", 7), "another feed-forward size"},
		{set("config.json", "scale_embedding", false), "does not scale"},
		{set("config.json", "activation_function", "tanh"), "the activation must be"},
		{set("config.json", "encoder_layers", 1<<40), "fewer weights than config.json claims"},
		{set("config.json", "d_model", 1<<40), "fewer weights than config.json claims"},
		{set("config.json", "decoder_layers", 2), "model.safetensors is damaged"},
		{set("generation_config.json", "decoder_start_token_id", -1), "no row for the decoder_start_token_id"},
		{set("vocab.json", "new", 1<<30), "has no row"},
		{put("vocab.json", `{"a": 0}`), "must list <pad>"},
		{put("source.spm", "text"), "source.spm: it is damaged"},
		{func(dir string) { must(0, os.Remove(filepath.Join(dir, "target.spm"))) }, "lacks target.spm"},
		{put("model.safetensors", "version https://git-lfs.github.com/spec/v1\n"), "git lfs pull"},
		{put("model.safetensors", "\xff\xff\xff\xff\xff\xff\xff\x7f{}"), "cut short"},
		{tensor("shape", []int{1 << 30, 1 << 30}), "fc1.weight has the shape"},
		{tensor("dtype", "I8"), "has the type"},
		{tensor("data_offsets", []int{0, 2}), "fc1.weight is cut short"},
		{pickled("\x80\x02cbuiltins\nprint\nX\x02\x00\x00\x00hi\x85R."), `nothing in it is run: it asks for "builtins.print"`},
		{pickled("\x80\x02X\xff\xff\xff\xffshort."), "in the middle"},
		{pickled("\x80\x04\x8e\x00\x00\x00\x00\x00\x01\x00\x00."), "opcode 0x8e"},
		{pickled("\x80\x02K\x01."), "not a PyTorch state_dict"},
	} {
		dir := copyOf(t, "model.safetensors")
		c.damage(dir)
		if _, err := open(t, dir); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), dir) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want the path and %q", err, c.want)
		}
	}
}

func TestADamagedFileNeverPanics(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, weights := range weightFiles {
		dir := copyOf(t, weights)
		for _, name := range []string{strings.Replace(weights, "legacy", "pytorch_model", 1), "source.spm"} {
			sound := read(dir, name)
			for range 40 {
				file := slices.Clone(sound)
				file[random.IntN(8000)] = byte(random.Uint32()) // which is where the sizes and the start of the trie are
				write(dir, name, file)
				if model, err := open(t, dir); err == nil {
					model.Vocab.Encode(strings.Join(awkward, " "))
				}
			}
			write(dir, name, sound[:len(sound)*2/3])
			if _, err := open(t, dir); err == nil || !strings.Contains(err.Error(), name) {
				t.Errorf("%s is cut short: got %v", name, err)
			}
			write(dir, name, sound)
		}
	}
}
