package dev.ladle.common.run;

import com.google.errorprone.annotations.FormatMethod;
import org.jspecify.annotations.Nullable;

/** The options are wrong in themselves, whatever the database and the files hold. */
public final class UsageException extends LadleException {
  public UsageException(String message) {
    super(message);
  }

  @FormatMethod
  public UsageException(String format, @Nullable Object... values) {
    super(format, values);
  }
}
