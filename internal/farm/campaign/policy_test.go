package campaign_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/smfarm/smfarm/internal/farm/campaign"
	"github.com/smfarm/smfarm/internal/farm/campaign/campaigntest"
)

func TestARevisionKeepsToTheVersionsOfItsPolicies(t *testing.T) {
	t.Parallel()
	b, text := campaigntest.New(t), small+"  policy: [lrr]"
	c := b.Submit(text)
	r, err := b.DB.Revision(t.Context(), c.ID)
	if check(t, err); !slices.Contains(r.Policies, "gto/1") || !slices.Contains(r.Policies, "lrr/1") || slices.Contains(r.Policies, "oldest/1") {
		t.Errorf("the policies are %v", r.Policies)
	}
	check(t, campaign.CheckPolicies(r))

	b.SQL("UPDATE revision SET policies = array_replace(policies, 'lrr/1', 'lrr/0')")
	r, err = b.DB.Revision(t.Context(), c.ID)
	check(t, err)
	_, _, verifyErr := b.Open(r).Verify(t.Context(), 1, rand.New(rand.NewPCG(1, 1)))
	for _, err := range []error{campaign.CheckPolicies(r), verifyErr} {
		if err == nil || !strings.Contains(err.Error(), "needs the policy lrr/0") {
			t.Errorf("got %v", err)
		}
	}
	if b.Submit(text).ID == c.ID {
		t.Error("the same file goes on with the revision of another policy")
	}
}
