package dev.ladle.it.install;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClassArchiveIT {
  private static final String VERSION = "\"$0\" --version";

  @TempDir static Path directory;
  private static Installation ladle;
  @TempDir Path home;

  @BeforeAll
  static void unpack() throws IOException {
    // Java 17 archives no class whose jar has a space in its path.
    ladle = Installation.unpack(directory, "tools");
    ladle.unlock();
  }

  @Test
  void learnsEachCommandAndStartsAfreshWhenAJarChanges() throws IOException {
    String help = "\"$0\" merge --help";
    ladle.run(home, VERSION + "; " + VERSION).succeeded();
    assertThat(sourceOf("dev.ladle.cli.Main", VERSION)).contains("shared objects file");

    assertThat(sourceOf("dev.ladle.cli.files.MergeCommand", help)).contains(".jar");
    ladle.run(home, VERSION).succeeded();
    assertThat(sourceOf("dev.ladle.cli.files.MergeCommand", help)).contains("shared objects file");

    Path old = archives().get(0);
    ladle
        .run(home, "touch -t 202001010000 '%s'/lib/ladle-cli-*".formatted(ladle.root()))
        .succeeded();
    assertThat(sourceOf("dev.ladle.cli.Main", VERSION)).contains(".jar");
    assertThat(old).doesNotExist();
  }

  @Test
  void survivesConcurrentRunsAndWhatKilledOnesLeave() throws IOException {
    ladle.run(home, VERSION).succeeded();
    String leftovers =
        """
        cd .cache/ladle/class-data/*
        printf '@lambda-proxy dev/ladle/cli/Main ru' >>loaded.$(ls | sed -n 's/^loaded.//p')
        mkdir building; echo half >building/archive; touch -t 202001010000 building
        """;
    ladle.run(home, leftovers).succeeded();

    Ladle.Run together = ladle.run(home, (VERSION + " & ").repeat(4) + "wait").succeeded();

    assertThat(together.out()).matches("(Ladle \\S+\n){4}");
    assertThat(together.err()).isEmpty();
    // Two runs that clear up at once may undo each other's archive, which the next then builds.
    ladle.run(home, VERSION).succeeded();
    assertThat(archives()).hasSize(1);
    assertThat(sourceOf("dev.ladle.cli.Main", VERSION)).contains("shared objects file");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "export LADLE_CACHE=off",
        "unset HOME",
        "touch .cache",
        "mkdir -m 777 .cache",
        "mkdir -p .cache/ladle/class-data; chmod 770 .cache/ladle/class-data",
        "mkdir -m 777 open; mkdir open/inner; ln -s open/inner .cache"
      })
  void doesWithoutWhereThereIsNoPrivateCache(String situation) throws IOException {
    Ladle.Run run = ladle.run(home, situation + "; " + VERSION).succeeded();

    assertThat(run.out()).startsWith("Ladle ");
    assertThat(run.err()).isEmpty();
    assertThat(ladle.run(home, "find . -name 'loaded.*'").out()).isEmpty();
  }

  /** Where Java found a class during a command. */
  private String sourceOf(String name, String command) throws IOException {
    Ladle.Run run = ladle.run(home, "LADLE_OPTS=-Xlog:class+load:stdout " + command).succeeded();
    assertThat(run.err()).isEmpty();
    return run.out()
        .lines()
        .filter(line -> line.contains(name + " source:"))
        .findFirst()
        .orElseThrow();
  }

  private List<Path> archives() throws IOException {
    try (Stream<Path> files = Files.walk(home)) {
      return files.filter(file -> file.endsWith("archive.jsa")).toList();
    }
  }
}
