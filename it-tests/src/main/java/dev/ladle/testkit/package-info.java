/** What the integration tests share: running Ladle, test databases and an independent reader. */
@NullMarked
package dev.ladle.testkit;

import org.jspecify.annotations.NullMarked;
