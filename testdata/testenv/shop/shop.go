// Package shop is the small HTTP service that the sample scenarios certify.
package shop

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
)

// Token is the bearer token of the shop's staff.
const Token = "sample-token"

var prices = map[string]float64{"TEA-250": 6.25, "MUG-01": 9}

// New returns the service. With chargesTwice it is the faulty build, which
// takes a repeated payment again.
func New(chargesTwice bool) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, object{"status": "ok"})
	})
	mux.HandleFunc("POST /orders", order)
	var paid sync.Map
	mux.HandleFunc("POST /payments", func(w http.ResponseWriter, r *http.Request) {
		if _, repeated := paid.LoadOrStore(r.Header.Get("Idempotency-Key"), true); repeated && !chargesTwice {
			answer(w, http.StatusConflict, object{"error": "already paid"})
			return
		}
		answer(w, http.StatusAccepted, object{"state": "charged"})
	})
	mux.HandleFunc("GET /customers", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+Token {
			answer(w, http.StatusUnauthorized, object{"error": "sign in first"})
			return
		}
		answer(w, http.StatusOK, object{"customers": []string{}})
	})
	return mux
}

func order(w http.ResponseWriter, r *http.Request) {
	var wanted struct {
		SKU, Reference string
		Quantity       int
	}
	if json.NewDecoder(r.Body).Decode(&wanted) != nil || prices[wanted.SKU] == 0 || wanted.Quantity < 1 {
		answer(w, http.StatusUnprocessableEntity, object{"error": "an order needs a known sku and a positive quantity"})
		return
	}
	answer(w, http.StatusCreated, object{"order": object{
		"id": fmt.Sprint("o-", 1000+wanted.Quantity), "reference": wanted.Reference, "total": prices[wanted.SKU] * float64(wanted.Quantity),
	}})
}

type object = map[string]any

func answer(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}
