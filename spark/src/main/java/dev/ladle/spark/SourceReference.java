package dev.ladle.spark;

import dev.ladle.extractor.source.Login;
import dev.ladle.extractor.source.SourceDatabase;

/** Stands for a {@link SourceDatabase} in a task. Each attempt opens one connection of its own. */
record SourceReference(Login login) {}
