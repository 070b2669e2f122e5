#include "parser/proto/schema.h"

#include <set>

#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/dynamic_message.h"
#include "lib/support/check.h"
#include "parser/proto/attributes.h"
#include "parser/proto/wire.h"

namespace hlo::proto {
namespace {

using google::protobuf::Descriptor;

struct Schema {
  static Schema& Get() {
    static Schema& schema = *new Schema;
    return schema;
  }

  Schema() {
    static constexpr uint8_t kDescriptorSet[] = {
#include "parser/proto/descriptor_set.inc"
    };
    google::protobuf::FileDescriptorSet set;
    HLO_CHECK(set.ParseFromArray(kDescriptorSet, sizeof(kDescriptorSet)));
    for (const auto& file : set.file()) HLO_CHECK(pool.BuildFile(file) != nullptr);
  }

  google::protobuf::DescriptorPool pool;
  google::protobuf::DynamicMessageFactory factory;
};

class UnreadFieldFinder {
 public:
  explicit UnreadFieldFinder(bool names_needed) : names_needed_(names_needed) {}

  void Visit(std::string_view bytes, const Descriptor& type, const Descriptor* parent, int depth) {
    if (depth > kMaxMessageDepth) return;
    const auto is_carried = [&](int number) {
      if (&type == instruction_) return IsNewerInstructionField(number);
      return parent == nullptr || (&type == metadata_ && parent == instruction_);
    };
    bool has_dimensions = false;
    bool has_layout = false;
    for (FieldReader field(bytes); field.TryNext();) {
      has_dimensions |= field.number() == pb::ShapeProto::kDimensionsFieldNumber;
      has_layout |= field.number() == pb::ShapeProto::kLayoutFieldNumber;
      const google::protobuf::FieldDescriptor* known = type.FindFieldByNumber(field.number());
      if (known == nullptr) {
        if (!names_needed_ && is_carried(field.number())) continue;
        found_.insert(StrCat("field ", field.number(), " of ", type.name()));
      } else if (known->message_type() != nullptr) {
        Visit(field.bytes(), *known->message_type(), &type, depth + 1);
      }
    }
    if (&type == shape_ && has_dimensions && !has_layout) {
      found_.insert("that some arrays had no layout, since they are now row-major");
    }
  }

  std::vector<std::string> found() const { return {found_.begin(), found_.end()}; }

 private:
  const Descriptor* instruction_ = &DescriptorOf("HloInstructionProto");
  const Descriptor* metadata_ = &DescriptorOf("OpMetadata");
  const Descriptor* shape_ = &DescriptorOf("ShapeProto");
  bool names_needed_;
  std::set<std::string> found_;
};

}  // namespace

const Descriptor& DescriptorOf(std::string_view name) {
  return *Schema::Get().pool.FindMessageTypeByName(StrCat("hlo.pb.", name));
}

std::unique_ptr<google::protobuf::Message> NewMessage(std::string_view name) {
  return std::unique_ptr<google::protobuf::Message>(
      Schema::Get().factory.GetPrototype(&DescriptorOf(name))->New());
}

std::vector<std::string> FindUnreadFields(std::string_view module, bool names_needed) {
  UnreadFieldFinder finder(names_needed);
  finder.Visit(module, DescriptorOf("HloModuleProto"), nullptr, 0);
  return finder.found();
}

}  // namespace hlo::proto
