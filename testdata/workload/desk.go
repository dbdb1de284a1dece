package workload

import (
	"fmt"
	"io"
	"math/rand/v2"
)

// WriteDeskDay writes what a support agent in Python prints on one day, for `argus record`: JSON with
// spaces, floats, \u escapes and long keys that begin alike. The member "event" has its type.
func WriteDeskDay(w io.Writer, day, values int) error {
	r := rand.New(rand.NewPCG(uint64(day), 19))
	var line []byte
	for range values {
		line = fmt.Appendf(line[:0], `{"ticket_id": %d, "ticket_region": "%s", "latency_s": %.4f, "event": `,
			r.IntN(90_000), pick(r, "eu-west", "us-east", "ap-south"), r.ExpFloat64())
		switch kind := r.IntN(10); {
		case kind == 0:
			line = fmt.Appendf(line, `"refund.issued", "amount": %d.%02d, "currency": "EUR", "approved_by": null}`,
				r.IntN(400), r.IntN(100))
		case kind < 4:
			line = append(line, `"sql.rows", "rows": [`...)
			for range 1 + r.IntN(12) {
				line = fmt.Appendf(line, `{"order_total": %.2f, "order_number": %d, "order_status": "%s", "shipped": %t}, `,
					200*r.Float64(), r.Uint32(), pick(r, "open", "paid", `r\u00e9gl\u00e9`), r.IntN(2) == 0)
			}
			line = append(line[:len(line)-2], "]}"...)
		default:
			line = append(appendText(append(line, `"message", "text": `...), r, 20<<r.IntN(7)), '}')
		}
		if _, err := w.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	return nil
}
