name: mine
_target_: own_code.Endings
length: 2
