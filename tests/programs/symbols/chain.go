package main

var total int

//go:noinline
func leaf() { total++ }

func inner() {
	leaf() // @inner
}

//go:noinline
func outer() {
	inner() // @outer
	total *= 3
}

func main() { outer() }
