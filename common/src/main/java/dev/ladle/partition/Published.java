package dev.ladle.partition;

import dev.ladle.storage.Location;

/** A partition that a run has put in place. */
public record Published(Location location, Manifest manifest) {}
