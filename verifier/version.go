package verifier

// Version is this verifier's release.
const Version = "0.1.0"
