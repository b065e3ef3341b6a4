package dev.ladle.it.project;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.ladle.cli.Commands;
import dev.ladle.cli.command.Remedies;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.Warning;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Messages;
import dev.ladle.testkit.Nightly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Finds the messages that no test provokes. {@link Messages} checks those that one does. */
class RemediesIT {
  private static final String STRING = "\"(?:\\\\.|[^\"\\\\\\n])*+\"";

  /** A message may begin with the option that it is about, since the user must have typed that. */
  private static List<String> optionsNamedIn(Path source) throws IOException {
    String code = Files.readString(source).replaceAll("\"\\s*\\+ \"", "");
    return Pattern.compile(STRING)
        .matcher(code)
        .results()
        .flatMap(
            literal ->
                Messages.optionsIn(
                    literal
                        .group()
                        .replaceFirst("^\"\\S*", "")
                        .replaceAll(
                            "ladle [a-z]+ --[a-z-]+|ladle update %s --set %s=NULL --where", ""))
                    .stream())
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          pipeline/plan    | sync rebuild
          pipeline/run     | sync rebuild
          pipeline/imports | import
          pipeline/exports | export
          pipeline/verify  | verify sync
          pipeline/source  | verify sync
          pipeline/feed/window | sync
          extractor/mysql/export | export
          extractor/read   | import sync
          extractor/schema | sync
          extractor/mysql/connection | sync
          extractor/mysql/window | sync
          merger/csv       | merge
          merger/merge     | merge
          formats/dataset  | merge
          common/storage   | cat
          """)
  void aPackageNamesOnlyOptionsOfTheCommandsThatItServes(String place, String commands)
      throws IOException {
    Set<String> offered =
        Stream.of(commands.split(" "))
            .flatMap(command -> Messages.optionsOf(command).stream())
            .collect(toSet());
    List<String> named = new ArrayList<>();
    try (Stream<Path> sources =
        Files.list(
            Ladle.HOME.resolve(place.replaceFirst("^(\\w+)", "$1/src/main/java/dev/ladle/$1")))) {
      for (Path source : sources.toList()) {
        named.addAll(optionsNamedIn(source));
      }
    }

    assertThat(named).isNotEmpty().isSubsetOf(offered);
  }

  @Test
  void sharedCodeOffersEachCommandItsOwnRemedy(@TempDir Path root) throws Exception {
    Nightly table = Nightly.ofThreeRows(root).execute("UPDATE t SET name = 'same'");

    assertThat(
            table.sync(Nightly.EVE, "--merge-key", "name").refused("Two rows", "--merge-key").err())
        .doesNotContain("--order-by");
    assertThat(table.sync(Nightly.EVE, "--where", "nonsense(").refused("--where").err())
        .doesNotContain("--query");
  }

  @Test
  void noCommandIsGivenARemedyThatItCannotFollow() {
    List<Executable> checks = new ArrayList<>();
    for (String command : Commands.NAMES) {
      Remedies remedies = new Remedies(Messages.optionsOf(command));
      Stream.concat(
              Stream.of(Problem.values())
                  .filter(
                      problem ->
                          (problem != Problem.NOT_A_BOOLEAN
                                  && problem != Problem.NO_SUCH_TABLE
                                  && problem != Problem.NO_SHARD_COLUMN)
                              || remedies.options().contains("--connect"))
                  .map(problem -> remedies.after("", problem, List.of(" x"))),
              Stream.of(Warning.values()).map(kind -> remedies.after("", kind)))
          .forEach(
              remedy ->
                  checks.add(() -> Messages.assertOffered(List.of(command), "Error: " + remedy)));
    }
    assertAll(checks);
  }
}
