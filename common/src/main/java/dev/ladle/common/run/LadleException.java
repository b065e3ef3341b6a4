package dev.ladle.common.run;

import com.google.errorprone.annotations.FormatMethod;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A failure that the operator can act on. Its message gives the cause. It gives the remedy too,
 * unless the failure has a {@link Problem}.
 */
public class LadleException extends RuntimeException {
  private @Nullable Problem problem;
  private List<String> values = List.of();

  public LadleException(String message) {
    super(message);
  }

  public LadleException(String message, Throwable cause) {
    super(message, cause);
  }

  @FormatMethod
  public LadleException(String format, @Nullable Object... values) {
    super(String.format(Locale.ROOT, format, values));
  }

  @FormatMethod
  public LadleException(Throwable cause, String format, @Nullable Object... values) {
    super(String.format(Locale.ROOT, format, values), cause);
  }

  /** True if a machine or the network failed, so that the same work may succeed when repeated. */
  public boolean isTransient() {
    return false;
  }

  /** Gives the failure its code, and the values that the remedy names. */
  public final LadleException as(@Nullable Problem code, String... named) {
    problem = code;
    values = List.of(named);
    return this;
  }

  /** Takes over the code of a failure whose message this one repeats. */
  public final LadleException like(Throwable other) {
    return other instanceof LadleException coded
        ? as(coded.problem, coded.values.toArray(String[]::new))
        : this;
  }

  public final @Nullable Problem problem() {
    return problem;
  }

  public final List<String> values() {
    return values;
  }
}
