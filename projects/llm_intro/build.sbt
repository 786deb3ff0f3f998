name := "ask"
scalaVersion := "3.3.6"

libraryDependencies ++= Seq(
  "dev.langchain4j" % "langchain4j-ollama" % "0.36.2",
  "org.scalatest" %% "scalatest" % "3.2.19" % Test
)
