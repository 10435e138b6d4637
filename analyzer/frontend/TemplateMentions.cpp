#include "frontend/TemplateMentions.h"

#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <set>

namespace cuspill {
namespace {

/// A forward declaration often leaves its parameters unnamed.
Strings parameterNamesOf(const clang::RedeclarableTemplateDecl &primary) {
  Strings names;
  for (const clang::RedeclarableTemplateDecl *declaration : primary.redecls())
    for (const auto [at, parameter] : llvm::enumerate(*declaration->getTemplateParameters())) {
      if (parameter->isParameterPack())
        break;
      names.resize(std::max(names.size(), at + 1));
      if (names[at].empty() && !parameter->isImplicit())
        names[at] = parameter->getNameAsString();
    }
  return names;
}

class Collector {
public:
  void addContextsOf(const clang::Decl *declaration) {
    for (; declaration != nullptr && visited.insert(declaration).second;
         declaration = llvm::cast_or_null<clang::Decl>(declaration->getDeclContext())) {
      const auto *function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (const auto *type = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(declaration))
        add(*type->getSpecializedTemplate(), type->getTemplateArgs());
      else if (function != nullptr && function->getPrimaryTemplate() != nullptr)
        add(*function->getPrimaryTemplate(), *function->getTemplateSpecializationArgs());
    }
  }

  TemplateMentions take() {
    for (auto &[name, parameters] : templates)
      if (!parameters.empty())
        result.names.templates.push_back({name, std::move(parameters)});
    result.names.enumerators = {enumerators.begin(), enumerators.end()};
    return std::move(result);
  }

private:
  void add(const clang::RedeclarableTemplateDecl &primary,
           const clang::TemplateArgumentList &arguments) {
    if (visited.insert(primary.getCanonicalDecl()).second) {
      // Of namesakes in two namespaces, it is not known later which is which.
      const Strings names = parameterNamesOf(primary);
      if (Strings &known = templates.try_emplace(primary.getNameAsString(), names).first->second;
          known != names)
        known.clear();
    }
    for (const clang::TemplateArgument &argument : arguments.asArray())
      add(argument);
  }

  void add(const clang::TemplateArgument &argument) {
    switch (argument.getKind()) {
    case clang::TemplateArgument::Type:
      add(argument.getAsType()
              .getNonReferenceType()
              ->getPointeeOrArrayElementType()
              ->getAsCXXRecordDecl());
      break;
    case clang::TemplateArgument::Declaration:
      add(argument.getAsDecl());
      break;
    case clang::TemplateArgument::Integral:
      addEnumerator(argument);
      break;
    case clang::TemplateArgument::Pack:
      for (const clang::TemplateArgument &element : argument.pack_elements())
        add(element);
      break;
    default:
      break;
    }
  }

  void add(const clang::Decl *declaration) {
    if (declaration == nullptr || !result.declarations.insert(declaration->getCanonicalDecl()))
      return;
    addContextsOf(declaration);
    if (const auto *type = llvm::dyn_cast<clang::CXXRecordDecl>(declaration);
        type != nullptr && type->hasDefinition())
      for (const clang::CXXBaseSpecifier &base : type->bases())
        add(base.getType()->getAsCXXRecordDecl());
  }

  void addEnumerator(const clang::TemplateArgument &argument) {
    const clang::EnumDecl *type = argument.getIntegralType()->getAsEnumDecl();
    if (type == nullptr)
      return;
    const auto found = llvm::find_if(type->enumerators(), [&](const auto *enumerator) {
      return llvm::APSInt::isSameValue(enumerator->getInitVal(), argument.getAsIntegral());
    });
    const clang::NamedDecl *alias = type->getTypedefNameForAnonDecl();
    if (found != type->enumerator_end())
      enumerators.insert({formatted("({0}){1}", (alias ? alias : type)->getNameAsString(),
                                    llvm::toString(argument.getAsIntegral(), 10)),
                          found->getNameAsString()});
  }

  TemplateMentions result;
  llvm::DenseSet<const clang::Decl *> visited;
  std::map<std::string, Strings> templates;
  std::set<TemplateNames::Enumerator> enumerators;
};

} // namespace

TemplateMentions mentionsOf(const clang::Decl &declaration) {
  Collector collector;
  collector.addContextsOf(&declaration);
  return collector.take();
}

} // namespace cuspill
