package dev.ladle.cli.command;

import dev.ladle.run.Reporter;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;

/**
 * What a command has of the world.
 *
 * @param out for results too large to return
 * @param arguments the command's name and options, as typed
 */
public record Context(
    Map<String, String> environment, PrintWriter out, Reporter reporter, List<String> arguments) {}
