package jobs

// SendInProcess has jobs sent by a goroutine.
func SendInProcess() { runSender = SendJob }
