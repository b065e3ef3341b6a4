/** The YAML file that describes a warehouse. */
@NullMarked
package dev.ladle.cli.config;

import org.jspecify.annotations.NullMarked;
