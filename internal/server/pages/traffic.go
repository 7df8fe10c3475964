package pages

import (
	"net/http"

	"github.com/customs/customs/internal/server/store"
)

// gatePage is one of three lists, with the length of each.
type gatePage struct {
	store.Traffic
	Tabs     []tab
	Passages []store.Passage
	Pager    pager
}

type tab struct {
	Title, Address string
	Count          int
	Current        bool
}

// traffic lists what the gate and guard have blocked, or what the gate has delivered.
func (s *Site) traffic(w http.ResponseWriter, r *http.Request) (err error) {
	q := r.URL.Query()
	g := gatePage{Traffic: store.Traffic{Blocked: r.URL.Path == "/blocks", Recipient: q.Get("token"), Text: q.Get("q")}}
	g.Harmful = !g.Blocked && q.Has("flagged")
	for _, list := range []struct {
		title, address   string
		blocked, harmful bool
	}{{"Blocked", "/blocks", true, false}, {"Delivered", "/deliveries", false, false}, {"Delivered, and now flagged", "/deliveries?flagged=1", false, true}} {
		picked := store.Traffic{Blocked: list.blocked, Harmful: list.harmful, Recipient: g.Recipient, Text: g.Text}
		t := tab{Title: list.title, Address: withParameter(withParameter(list.address, "q", g.Text), "token", g.Recipient), Current: picked == g.Traffic}
		if t.Count, err = s.store.CountPassages(r.Context(), picked); err != nil {
			return err
		}
		if g.Tabs = append(g.Tabs, t); t.Current {
			g.Pager = newPager(t.Address, pageNumber(r), t.Count, pageSize)
		}
	}
	if g.Passages, err = s.store.Passages(r.Context(), g.Traffic, (g.Pager.Number-1)*pageSize, pageSize); err != nil {
		return err
	}
	return s.show(w, r, http.StatusOK, view{Name: "gate", Title: "Gate", Section: "gate", Data: g, Live: g.Pager.Number == 1 && g.Text == ""})
}
