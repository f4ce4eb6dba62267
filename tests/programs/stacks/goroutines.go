// Goroutines block, move between threads and outgrow their stacks, and a panic is recovered.
package main

import (
	"fmt"
	"runtime"
)

//go:noinline
func tick() {}

//go:noinline
func deep(depth int) int {
	if depth == 0 {
		runtime.Gosched()
		tick()
		return 0
	}
	return deep(depth-1) + 1
}

//go:noinline
func producer(values chan<- int) {
	for i := 0; i < 100; i++ {
		values <- deep(20 * i)
		tick()
	}
}

//go:noinline
func recovers() {
	defer func() { fmt.Println(recover()) }()
	var missing *int
	fmt.Println(*missing)
}

func main() {
	values, done := make(chan int), make(chan bool)
	for i := 0; i < 8; i++ {
		go func() {
			producer(values)
			done <- true
		}()
	}
	sum := 0
	for i := 0; i < 800; i++ {
		sum += <-values
		if i%200 == 0 {
			runtime.GC()
		}
	}
	for i := 0; i < 8; i++ {
		<-done
	}
	recovers()
	tick()
	fmt.Println(sum)
}
