package dev.ladle.cli;

import dev.ladle.cli.command.Parsers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** Writes the package's completion script for bash and zsh. The build runs this. */
public final class Completion {
  private Completion() {}

  public static void main(String[] arguments) throws IOException {
    CommandLine ladle = new CommandLine(CommandSpec.create().name("ladle"));
    for (String name : Commands.NAMES) {
      ladle.addSubcommand(name, Parsers.offered(Commands.named(name)).setCommandName(name));
    }
    Path script = Path.of(arguments[0]);
    Files.createDirectories(script.getParent());
    Files.writeString(script, AutoComplete.bash("ladle", ladle));
  }
}
