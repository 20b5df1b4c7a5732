package backend

import (
	"fmt"
	"os/exec"
	"strings"
)

// A card is an NVIDIA GPU.
type card struct {
	capability float64 // its compute capability, such as 7.0 for a V100 and 9.0 for an H100
	megabytes  int
	driver     int // the major version
}

// cards asks the driver's own tool, which also works under WSL and in containers.
func cards() (found []card) {
	out, _ := exec.Command("nvidia-smi", "--query-gpu=compute_cap,memory.total,driver_version", "--format=csv,noheader,nounits").Output()
	for line := range strings.Lines(string(out)) {
		var c card
		if _, err := fmt.Sscanf(line, "%f, %d, %d", &c.capability, &c.megabytes, &c.driver); err == nil {
			found = append(found, c)
		}
	}
	return found
}
