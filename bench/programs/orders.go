// Goroutines build, serialise, parse, sort and group orders, and pass them along a channel.
package main

import (
	"encoding/json"
	"fmt"
	"math/rand"
	"os"
	"sort"
	"strconv"
)

type order struct {
	Customer string
	Items    []int
}

func produce(rounds int, batches chan<- []byte) {
	chance := rand.New(rand.NewSource(1))
	for ; rounds > 0; rounds-- {
		orders := make([]order, 10000)
		for i := range orders {
			orders[i] = order{fmt.Sprintf("customer-%d", chance.Intn(500)), chance.Perm(5)}
		}
		batch, _ := json.Marshal(orders)
		batches <- batch
	}
	close(batches)
}

func main() {
	rounds, _ := strconv.Atoi(os.Args[1])
	batches := make(chan []byte)
	go produce(rounds, batches)
	for batch := range batches {
		var orders []order
		if err := json.Unmarshal(batch, &orders); err != nil {
			panic(err)
		}
		sort.Slice(orders, func(a, b int) bool { return orders[a].Customer < orders[b].Customer })
		quantities := map[string]int{}
		for _, one := range orders {
			quantities[one.Customer] += one.Items[0]
		}
		fmt.Println(quantities["customer-7"])
	}
}
