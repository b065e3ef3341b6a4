package dev.ladle.cli.imports;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ladle.cli.sqoop.ToolArguments;
import dev.ladle.common.run.UsageException;
import dev.ladle.extractor.registry.Sources;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Keeps passwords out of a job's file. */
final class JobSecrets {
  private static final Set<String> PASSWORD_OPTIONS =
      Set.of("--password", "--password-file", "--password-alias", "-P");
  private static final Pattern SECRET_SETTING =
      Pattern.compile(
          "(?is)[^=]*(password|secret(\\.key)?|token|account\\.key[^=]*)=(?!(true|false)$).*");

  private JobSecrets() {}

  /**
   * Returns the options that may be saved. A secret that a run could not get elsewhere is refused.
   */
  static ToolArguments withoutPassword(ToolArguments arguments) {
    for (ToolArguments.Given given : arguments.options()) {
      String value = requireNonNullElse(given.value(), "");
      if (Set.of("-D", "--conf").contains(given.name())
          && SECRET_SETTING.matcher(value).matches()) {
        throw new UsageException(
            "%s %s is a secret, and a job stores none. Put it into a site file, or give it to job"
                + " --exec.",
            given.name(), value.replaceFirst("(?s)=.*", ""));
      }
    }
    // What is left after -- is never used, and mysqldump's options can hold a password too.
    return new ToolArguments(
        arguments.parser(),
        arguments.options().stream()
            .filter(given -> !given.name().equals("--password"))
            .map(
                given ->
                    isUrlWithPassword(given)
                        ? new ToolArguments.Given(given.name(), withoutPassword(given))
                        : given)
            .toList(),
        List.of());
  }

  static boolean holdsPassword(ToolArguments arguments) {
    return arguments.has("--password")
        || arguments.options().stream().anyMatch(JobSecrets::isUrlWithPassword);
  }

  private static boolean isUrlWithPassword(ToolArguments.Given given) {
    return given.name().equals("--connect")
        && !withoutPassword(given)
            .equals(
                requireNonNull(given.value())
                    .strip()
                    .replaceFirst("^jdbc:mariadb:", "jdbc:mysql:"));
  }

  private static String withoutPassword(ToolArguments.Given url) {
    return Sources.login(requireNonNull(url.value()), null, null, Map.of()).urlWithoutPassword();
  }

  /**
   * Returns one run's options. A password given now, in any form, takes the place of the saved
   * form.
   */
  static ToolArguments forRun(
      SavedJob job, ToolArguments saved, ToolArguments overrides, Map<String, String> environment) {
    if (PASSWORD_OPTIONS.stream().anyMatch(overrides::has) || holdsPassword(overrides)) {
      return overrides.over(saved.only(given -> !PASSWORD_OPTIONS.contains(given.name())));
    }
    ToolArguments all = overrides.over(saved);
    return job.asksPassword()
            && PASSWORD_OPTIONS.stream().noneMatch(saved::has)
            && !environment.containsKey("LADLE_PASSWORD")
        ? ToolArguments.read(saved.parser(), List.of("-P")).over(all)
        : all;
  }
}
