package marketplace

var LockFor = lockFor
