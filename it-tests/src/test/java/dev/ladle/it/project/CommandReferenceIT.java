package dev.ladle.it.project;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.cli.Commands;
import dev.ladle.testkit.Ladle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class CommandReferenceIT {
  private static final Path PAGE = Ladle.HOME.resolve("docs/commands.md");

  @Test
  void thePageIsWhatTheCommandsSay() throws IOException {
    StringBuilder page =
        new StringBuilder(
            """
            # Commands

            This page is the commands' own `--help`. After changing an option, rewrite it with
            `mvn verify -Dit.test=CommandReferenceIT -Dladle.rewrite=true`.
            """);
    for (String name : Commands.NAMES) {
      if (!Commands.named(name).getCommandSpec().usageMessage().hidden()) {
        String help = Ladle.run(name, "--help").succeeded().out();
        assertThat(help).contains("Examples:", "  ladle " + name);
        page.append("\n## ").append(name).append("\n\n```text\n").append(help).append("```\n");
      }
    }
    if (Boolean.getBoolean("ladle.rewrite")) {
      Files.writeString(PAGE, page);
    }
    assertThat(PAGE).content().isEqualTo(page.toString());
  }
}
