/** Throw-away MySQL and HDFS servers on loopback, for the tests, the demo and the benchmark. */
@NullMarked
package dev.ladle.testkit.servers;

import org.jspecify.annotations.NullMarked;
