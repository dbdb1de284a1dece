// Package abi holds what the module and its Go host must agree on.
package abi

import (
	"encoding/binary"

	"github.com/argus/argus/verifier/source"
)

// Version changes whenever an older host could misread the module.
const Version = 1

// A State is the result of argus_start and argus_resume.
type State uint32

// The states of a call.
const (
	Done   State = iota // the data is the result
	Failed              // the data is a verifier.Error as JSON
	Read                // the host fills the data from an input, and resumes with the count
	Fetch               // the data is a JSON list of requests; the host resumes with the answers
	Share               // the data is a JSON list of tasks; the host resumes with their results, as answers
)

// A Task is a call that the host makes in another instance, on some of the present call's files.
type Task struct {
	Inputs []int  `json:"inputs"`
	Call   string `json:"call"`
}

// TaskDone is the status of an answer that holds the result of a task.
const TaskDone = 200

const frameHeaderSize = 8

// EncodeResponses frames each answer as its status, its length and its body.
func EncodeResponses(responses []source.Response) (frames []byte) {
	for _, response := range responses {
		frames = binary.LittleEndian.AppendUint32(frames, uint32(response.Status))
		frames = binary.LittleEndian.AppendUint32(frames, uint32(len(response.Body)))
		frames = append(frames, response.Body...)
	}
	return frames
}

// DecodeResponses reads count answers. Those missing or cut short count as unanswered.
func DecodeResponses(frames []byte, count int) []source.Response {
	responses := make([]source.Response, count)
	for i := 0; i < count && len(frames) >= frameHeaderSize; i++ {
		status, size := binary.LittleEndian.Uint32(frames), binary.LittleEndian.Uint32(frames[4:])
		frames = frames[frameHeaderSize:]
		if uint64(size) > uint64(len(frames)) {
			break
		}
		responses[i] = source.Response{Status: int(status), Body: frames[:size:size]}
		frames = frames[size:]
	}
	return responses
}
