package dev.ladle.cli.options;

import picocli.CommandLine.Option;

/**
 * Its presence is all that counts: the entry point prints the object, so that failures get one too.
 */
public final class JsonOption {
  @Option(names = "--json", order = 999, description = "Print one JSON object, on failure too.")
  boolean json;
}
