// GNUstep includes this when blocks are on, and uses nothing from it here.
