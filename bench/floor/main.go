// Command floor only inflates the archives named on standard input, one a line,
// with the standard library. No scanner that reads them can take less time.
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"

	"github.com/customs/customs/bench/floor/inflate"
)

func main() {
	var total int64
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		content, err := os.ReadFile(lines.Text())
		if err != nil {
			log.Print(err)
			continue
		}
		total += inflate.Size(content)
	}
	fmt.Println(total)
}
