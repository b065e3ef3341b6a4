package dev.ladle.common.run;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A failure that the operator can act on. Its message gives the cause and the remedy. */
public class LadleException extends RuntimeException {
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
}
