package certificate

import "slices"

// The states of a [Measurement].
const (
	Matched     = "matched"
	NotMeasured = "not_measured"
)

// A Measurement is the executor's account of which images were running.
type Measurement struct {
	// Bound says that the evidence bundle hash covers this measurement.
	Bound                    bool         `json:"bound"`
	State                    string       `json:"state"`
	Reason                   string       `json:"reason,omitzero"`
	Source                   string       `json:"source,omitzero"`
	Running                  List[string] `json:"running,omitempty"`
	Unresolved               int64        `json:"unresolved,omitzero"`
	CommitmentImagesFound    List[string] `json:"commitment_images_found,omitempty"`
	CommitmentImagesNotFound List[string] `json:"commitment_images_not_found,omitempty"`
	ScenarioEvidenceRoot     string       `json:"scenario_evidence_root,omitzero"`
}

// A Fault is a failure that the executor injected during the run.
type Fault struct {
	Op             string           `json:"op"`
	Target         string           `json:"target"`
	Params         map[string]int64 `json:"params,omitempty"`
	AppliedAt      string           `json:"applied_at"`
	RestoredAt     string           `json:"restored_at,omitzero"`
	RestoreOutcome string           `json:"restore_outcome"`
	Toxiproxy      bool             `json:"toxiproxy,omitzero"`
}

// A Precondition is a property of the environment that the executor probed.
type Precondition struct {
	ID       string `json:"id"`
	Kind     string `json:"kind"`
	Verdict  string `json:"verdict"`
	Positive string `json:"positive"`
	Negative string `json:"negative"`
	Residue  string `json:"residue,omitzero"`
}

// MeasuredBundleHash returns the evidence bundle hash of a measured run, which
// covers the scenario root, the measurement, the faults and the preconditions.
// The certificate must have a Measurement.
func (c *Certificate) MeasuredBundleHash() string {
	record := HexSHA256(c.measurementRecord())
	return HexSHA256([]byte("argus-evidence-bundle/v2\n" + c.Measurement.ScenarioEvidenceRoot + "\n" + record))
}

func (c *Certificate) measurementRecord() []byte {
	m := c.Measurement
	neverNull := func(list []string) []string { return append([]string{}, list...) }
	return Marshal(struct {
		Version       int            `json:"version"`
		State         string         `json:"state"`
		Reason        string         `json:"reason,omitzero"`
		Source        string         `json:"source,omitzero"`
		Declared      string         `json:"declared,omitzero"`
		Running       []string       `json:"running"`
		Unresolved    int64          `json:"unresolved,omitzero"`
		Found         []string       `json:"commitment_found"`
		NotFound      []string       `json:"commitment_not_found"`
		Faults        []Fault        `json:"faults,omitempty"`
		Preconditions []Precondition `json:"preconditions,omitempty"`
	}{
		1, m.State, m.Reason, m.Source, c.VerdictRecord.ArtifactDigest, neverNull(m.Running), m.Unresolved,
		neverNull(m.CommitmentImagesFound), neverNull(m.CommitmentImagesNotFound), c.Faults, c.Preconditions,
	})
}

// ScenarioRoot hashes the scenarios' evidence hashes in order of id. It is the
// evidence bundle hash of a run that was not measured. It covers no outcome.
func ScenarioRoot(verdicts []ScenarioVerdict) string {
	ids := make([]string, len(verdicts))
	lastHash := make(map[string]string, len(verdicts))
	for i, v := range verdicts {
		ids[i], lastHash[v.ID] = v.ID, v.EvidenceHash
	}
	slices.Sort(ids)
	digest := newHexDigest()
	for _, id := range ids {
		digest.Write([]byte(lastHash[id]))
	}
	return digest.hex()
}
