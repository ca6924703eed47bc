package jobs

// RunSender starts this program as the process that sends a job.
var RunSender = runSender

// SendInProcess has jobs sent by a goroutine.
func SendInProcess() { runSender = SendJob }
