package ask

import dev.langchain4j.model.ollama.OllamaChatModel

def fewShot(examples: List[(String, String)], question: String): String =
  (examples.map((q, a) => s"Q: $q\nA: $a") :+ s"Q: $question\nA:").mkString("\n")

@main def answer(model: String, question: String): Unit =
  val chat = OllamaChatModel.builder().baseUrl(Server.url).modelName(model).build()
  println(chat.generate(fewShot(List("2 + 2" -> "4"), question)))
