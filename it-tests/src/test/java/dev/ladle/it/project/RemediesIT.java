package dev.ladle.it.project;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.Nightly;
import dev.ladle.testkit.Remedies;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Finds the messages that no test provokes. {@link Remedies} checks those that one does. */
class RemediesIT {
  private static final String STRING = "\"(?:\\\\.|[^\"\\\\\\n])*+\"";
  private static final Pattern CHOICE =
      Pattern.compile(
          "Remedy\\.firstOffered\\((?:"
              + STRING
              + "|[^\"()]|\\((?:"
              + STRING
              + "|[^\"()])*+\\))*+\\)");

  /** A message may begin with the option that it is about, since the user must have typed that. */
  private static List<String> optionsNamedIn(Path source) throws IOException {
    String code =
        CHOICE.matcher(Files.readString(source).replaceAll("\"\\s*\\+ \"", "")).replaceAll("");
    return Pattern.compile(STRING)
        .matcher(code)
        .results()
        .flatMap(
            literal ->
                Remedies.optionsIn(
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
          pipeline/sync    | sync rebuild
          pipeline/imports | import
          pipeline/exports | export
          pipeline/verify  | verify sync
          pipeline/source  | verify sync
          pipeline/changes/window | sync
          extractor/mysql/export | export
          extractor/read   | import sync
          extractor/schema | sync
          extractor/mysql/connection | sync
          extractor/mysql/window | sync
          merger/csv       | merge
          merger/update    | update
          merger/merge     | merge
          common/format/text | import merge export
          common/dataset   | merge
          common/storage   | cat
          """)
  void aPackageNamesOnlyOptionsOfTheCommandsThatItServes(String place, String commands)
      throws IOException {
    Set<String> offered =
        Stream.of(commands.split(" "))
            .flatMap(command -> Remedies.optionsOf(command).stream())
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
}
