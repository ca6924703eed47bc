package confine

import (
	"golang.org/x/sys/windows"
)

// HideMemory lets other programs of this user end the process, wait for it and ask its
// name, but not read its memory. The entry for OW takes away the owner's right to undo that.
func HideMemory() error {
	// The user is named too, since an elevated process is owned by the administrators' group.
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return err
	}
	descriptor, err := windows.SecurityDescriptorFromString("D:P(A;;0x101001;;;" + user.User.Sid.String() + ")(A;;0x101001;;;OW)(A;;GA;;;SY)")
	if err != nil {
		return err
	}
	list, _, err := descriptor.DACL()
	if err != nil {
		return err
	}
	return windows.SetSecurityInfo(windows.CurrentProcess(), windows.SE_KERNEL_OBJECT, windows.DACL_SECURITY_INFORMATION, nil, nil, list, nil)
}
