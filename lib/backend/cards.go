package backend

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// A card is an NVIDIA GPU. What its driver does not tell is 0.
type card struct {
	capability float64 // its compute capability, such as 7.0 for a V100 and 9.0 for an H100
	megabytes  int
	driver     int // the major version
	uuid       string
}

// cards returns those that this process may use.
func cards() []card {
	all := listCards()
	visible, set := os.LookupEnv("CUDA_VISIBLE_DEVICES")
	if !set || len(all) == 0 {
		return all
	}
	if os.Getenv("CUDA_DEVICE_ORDER") != "PCI_BUS_ID" { // CUDA then numbers the fastest first, and nvidia-smi does not
		slices.SortStableFunc(all, func(a, b card) int { return cmp.Compare(b.capability, a.capability) })
	}
	var found []card
	for name := range strings.SplitSeq(visible, ",") {
		name = strings.TrimSpace(name)
		if strings.HasPrefix(name, "MIG-") { // a part of some card, of a size that is not listed
			return append(found, card{capability: all[0].capability, driver: all[0].driver})
		}
		i, err := strconv.Atoi(name)
		if err != nil {
			i = slices.IndexFunc(all, func(c card) bool { return name != "" && strings.HasPrefix(c.uuid, name) })
		}
		if i < 0 || i >= len(all) { // CUDA ignores the rest too
			break
		}
		found = append(found, all[i])
	}
	return found
}

// listCards asks the driver's own tool, which also works under WSL and in containers.
func listCards() (found []card) {
	query := func(fields string) ([]byte, error) {
		return exec.Command("nvidia-smi", "--query-gpu="+fields, "--format=csv,noheader,nounits").Output()
	}
	out, err := query("uuid,memory.total,driver_version,compute_cap")
	if err != nil { // an old driver does not know the last
		out, _ = query("uuid,memory.total,driver_version")
	}
	for line := range strings.Lines(string(out)) {
		var c card
		fields := strings.Split(line, ",")
		for i, to := range []any{&c.uuid, &c.megabytes, &c.driver, &c.capability}[:min(4, len(fields))] {
			_, _ = fmt.Sscan(fields[i], to) // which may be [N/A]
		}
		if c.driver > 0 { // and the line is not a message
			found = append(found, c)
		}
	}
	return found
}
