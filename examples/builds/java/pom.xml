<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>reverse</artifactId>
  <version>1.0</version>

  <properties>
    <!-- OpenWhisk's runtime is Java 8. -->
    <maven.compiler.source>8</maven.compiler.source>
    <maven.compiler.target>8</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <!-- The runtime has Gson. Other libraries must go into the jar, as maven-shade-plugin puts them. -->
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
      <version>2.8.9</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>reverse</finalName>
  </build>
</project>
